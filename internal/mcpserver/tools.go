package mcpserver

import (
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"taskd/internal/api"
	"taskd/internal/format"
	"taskd/internal/task"
)

// defaultLines is the line limit of execute_command and task_wait where nothing else sets one.
const defaultLines = 20

type tool struct {
	name, description string
	annotations       mcp.ToolAnnotations
	parameters        []parameter
	run               func(*call) (string, error)
}

// tools is a function so that the daemon and the keeper, which are the same
// program, do not build the table.
func tools() []tool {
	var (
		reads = mcp.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true, DestructiveHint: new(false), OpenWorldHint: new(false)}
		runs  = mcp.ToolAnnotations{DestructiveHint: new(true), OpenWorldHint: new(true)}
		ends  = mcp.ToolAnnotations{DestructiveHint: new(true), OpenWorldHint: new(false)}

		command  = required(text("command", "Run by /bin/sh -c"))
		folder   = text("workingDirectory", "Default: the server's folder")
		timeout  = seconds("timeout", "Seconds after which the command is killed. Default: never")
		id       = required(reference("id", `Task id or name, or "last"`))
		ids      = required(references("ids", "Task ids or names"))
		cursor   = integer("cursor", "From an earlier answer: show only what came after", 0, maxInteger)
		maxLines = integer("maxOutputLines", "Most lines to show", 1, task.HighestMaxLines)
		maxChars = integer("maxOutputChars", "Lowers the answer's character limit", 1, maxInteger)
		view     = choice("view", "tail: the end. head: pages forward from cursor. auto: the lines that matter of a build, test, diff, log, grep or listing", format.Names()...)
	)
	return []tool{{
		"execute_command",
		"Run a shell command and get its state, exit code, id and last lines (20 by default). " +
			"A slow command comes back as running and goes on: follow it with task_wait, do not run it again. " +
			"For servers and commands that read input, use task_start.",
		runs, []parameter{command, folder, timeout, maxLines, maxChars, view},
		executeCommand,
	}, {
		"get_command_output",
		"Read a task's stored output by line numbers, or search it. Use it when an answer was cut, instead of running the command again.",
		reads, []parameter{
			required(reference("executionId", id.Description)),
			integer("startLine", "Default: 1", 1, maxInteger),
			integer("endLine", "Inclusive. Default: the last", 1, maxInteger),
			text("search", "RE2 regex, ignoring case: show the matching lines with their numbers"),
			integer("context", "Lines around each match", 0, api.MaxSearchContext),
			maxChars,
		},
		getCommandOutput,
	}, {
		"task_start",
		"Start a shell command in the background and get its id at once. For servers, long jobs, queues and interactive programs. The task outlives this session.",
		runs, []parameter{
			command, folder, timeout,
			text("name", "Usable in place of the id"),
			text("key", "A second start with this key returns the first task"),
			text("group", "Queue in this group, made with `taskctl group set`"),
			integer("priority", "Higher starts first among queued tasks", -task.MaxPriority, task.MaxPriority),
			references("after", "Start once these tasks have succeeded; skipped if one does not"),
			integer("retries", "Times to run again after a failure or timeout", 0, task.MaxRetries),
			flag("stdin", "Give it an input for task_send"),
			flag("pty", "Give it a terminal for task_send: for REPLs and prompts"),
		},
		startTask,
	}, {
		"task_output",
		"Get a task's state and a view of its output. To follow a task, pass the last answer's cursor, and wait.",
		reads, []parameter{id, view, cursor, seconds("wait", "Seconds to wait for new output or the task's end"), maxLines, maxChars},
		taskOutput,
	}, {
		"task_wait",
		"Block until tasks end, or until one's output matches a regex, such as a server's ready line. Use it instead of sleeping. " +
			"Shows a single task's last lines. If the time runs out the tasks go on: call it again.",
		reads, []parameter{
			ids,
			text("until", "RE2 regex, searched from cursor, or else the start. One task only"),
			seconds("timeout", "Seconds to wait at most. Default and cap: just under the client's limit"),
			view, cursor, maxLines,
		},
		waitForTasks,
	}, {
		"task_list",
		"List tasks, newest first, those of earlier sessions and other clients too. Use it to find a lost id.",
		reads, []parameter{
			text("state", "Only these states, such as running,queued or failed"),
			text("group", "Only this group"),
			integer("limit", "Default: 20", 1, maxListed),
			integer("before", "Only ids below this one", 1, maxInteger),
		},
		listTasks,
	}, {
		"task_kill",
		"End tasks and all their child processes: SIGTERM, then SIGKILL. Their output is kept.",
		ends, []parameter{ids, seconds("grace", "Seconds before SIGKILL. Default: 5"), text("signal", "Send only this signal, such as INT or HUP")},
		killTasks,
	}, {
		"task_send",
		"Write a line to a task that was started with stdin or pty. Read its reply with task_output.",
		runs, []parameter{id, text("text", "What to write"), flag("newline", "End the text with a newline. Default: true"), flag("eof", "Then close the input")},
		sendToTask,
	}}
}

func (t tool) definition() *mcp.Tool {
	schema := struct {
		Type       string               `json:"type"`
		Properties map[string]parameter `json:"properties"`
		Required   []string             `json:"required,omitempty"`
		Open       bool                 `json:"additionalProperties"`
	}{Type: "object", Properties: map[string]parameter{}}
	for _, p := range t.parameters {
		schema.Properties[p.name] = p
		if p.required {
			schema.Required = append(schema.Required, p.name)
		}
	}
	return &mcp.Tool{Name: t.name, Description: t.description, Annotations: &t.annotations, InputSchema: schema}
}
