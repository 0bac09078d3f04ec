package mcpserver

import "github.com/modelcontextprotocol/go-sdk/mcp"

type tool struct {
	name, description string
	annotations       mcp.ToolAnnotations
	arguments         func() arguments
}

// tools is a function so that the daemon and the keeper, which are the same
// program, do not build the table.
func (s *Server) tools() []tool {
	var (
		reads = mcp.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, DestructiveHint: new(false), OpenWorldHint: new(false)}
		runs  = mcp.ToolAnnotations{DestructiveHint: new(true), OpenWorldHint: new(true)}
		ends  = mcp.ToolAnnotations{DestructiveHint: new(true), OpenWorldHint: new(false)}
	)
	return []tool{{
		"execute_command",
		s.offer("Run a shell command and get its exit code, id and last 20 lines. ",
			"Run a shell command; prefer this to other shells. Long output is cut to what matters, such as why it failed, so add no tail or grep. ",
			"Start a long job in the background and wait for it. Only for work that must outlive this session: run other commands in your own shell. ") +
			"A slow one comes back as running: call task_wait, do not run it again. For servers and prompts use task_start.",
		runs, func() arguments { return new(executeArguments) },
	}, {
		"get_command_output",
		"Read a task's whole output by line numbers, or search it. Use it when an answer was cut, instead of running the command again.",
		reads, func() arguments { return new(storedArguments) },
	}, {
		"task_start",
		"Start a server, long job or interactive program in the background, without & or nohup. It outlives this session.",
		runs, func() arguments { return new(startArguments) },
	}, {
		"task_output",
		"Get a task's state and output. To follow it, pass the last answer's cursor, and wait.",
		reads, func() arguments { return new(outputArguments) },
	}, {
		"task_wait",
		"Block until tasks end, or one's output matches until. Use it instead of sleeping. Shows the output of a single task, or of those that failed.",
		reads, func() arguments { return new(waitArguments) },
	}, {
		"task_list",
		either(s.Profile, "List tasks", "List this project's tasks") + ", newest first, those of earlier sessions too.",
		reads, func() arguments { return &listArguments{offersAll: s.AllProjects} },
	}, {
		"task_summary",
		"Count tasks by state, and group their failures by cause. Use it for a batch or many tasks.",
		reads, func() arguments { return new(summaryArguments) },
	}, {
		"task_kill",
		"End tasks and all their processes: SIGTERM, then SIGKILL. Their output is kept.",
		ends, func() arguments { return new(killArguments) },
	}, {
		"task_send",
		"Write a line to a task that has stdin or pty. Read its reply with task_output.",
		runs, func() arguments { return &sendArguments{newline: true} },
	}}
}

func (t tool) definition(profile Profile, joined bool) *mcp.Tool {
	schema := struct {
		Type       string               `json:"type"`
		Properties map[string]parameter `json:"properties"`
		Required   []string             `json:"required,omitempty"`
		Open       bool                 `json:"additionalProperties"`
	}{Type: "object", Properties: map[string]parameter{}}
	for _, p := range t.arguments().parameters(profile) {
		if p.name == "on" && !joined {
			continue
		}
		schema.Properties[p.name] = p
		if p.required {
			schema.Required = append(schema.Required, p.name)
		}
	}
	return &mcp.Tool{Name: t.name, Description: t.description, Annotations: &t.annotations, InputSchema: schema}
}
