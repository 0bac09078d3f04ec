// Package setup connects coding agents to taskd by editing their settings. Each client
// has a file, and a line in Clients.
package setup

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"

	"taskd/internal/setup/settings"
	"taskd/internal/task"
)

// serverName is the MCP server's name in every client.
const serverName = "taskd"

// Client is a coding agent.
type Client struct {
	Name    string
	Program string
	// Advice is what the user still has to know once the server is registered.
	Advice string

	// server finds the file and the key of the server's entry.
	server   func(p *Plan) (*settings.File, settings.Key)
	register func(p *Plan, file *settings.File, entry settings.Key)
	// ask, if set, puts in or takes out the rules by which the client asks before it uses a tool
	// that acts. A client without it asks of itself.
	ask func(p *Plan, wanted bool)
	// wrap puts the shell hook in or takes it out, and reports whether it was there.
	wrap func(p *Plan, wanted bool) (was bool)
	// otherHook gives the file of a hook that is not taskd's and gets the shell's output, or "".
	otherHook func(folder string) string
	// commands, if set, gives the client's own commands that turn the entry before into after.
	commands func(before, after any) [][]string
}

// Clients lists all that can be set up.
func Clients() []Client { return []Client{claudeCode(), codex(), geminiCLI(), openCode()} }

// Names lists the clients' names.
func Names() (names []string) {
	for _, c := range Clients() {
		names = append(names, c.Name)
	}
	return names
}

// Find takes a client's name, or that of its program.
func Find(name string) (Client, error) {
	for _, c := range Clients() {
		if strings.EqualFold(name, c.Name) || strings.EqualFold(name, c.Program) {
			return c, nil
		}
	}
	return Client{}, task.Errorf(task.Invalid, "unknown client %q; use one of %s, or give any other the command `taskd mcp --profile agent`", name, strings.Join(Names(), ", "))
}

// Goal is the state that a client is to be in.
type Goal struct{ Server, WrapShell bool }

// Plan is the changes that bring a client to a goal.
type Plan struct {
	Installation
	// Was is the client's state before the changes.
	Was Goal
	// SwitchedOff names a setting of the user's that keeps the goal from taking effect.
	SwitchedOff string

	goal    Goal
	unasked bool // the client would use a tool that acts without asking

	files []*settings.File // in the order of saving
	// commands stand in for saving viaCommands.
	commands    [][]string
	viaCommands *settings.File
	err         error
}

// Plan reads the client's settings and changes nothing.
func (c Client) Plan(installation Installation, goal Goal) (*Plan, error) {
	p := &Plan{Installation: installation, goal: goal}
	file, entry := c.server(p)
	before := file.Get(entry)
	if goal.Server {
		c.register(p, file, entry)
		p.noteSwitch(file, entry.With("enabled"))
	} else {
		file.Delete(entry)
	}
	if c.ask != nil && (goal.Server || before != nil) {
		c.ask(p, goal.Server)
	}
	if c.commands != nil && file.Changed() && findProgram(c.Program) != "" {
		p.commands, p.viaCommands = c.commands(before, file.Get(entry)), file
	}
	p.Was = Goal{Server: before != nil, WrapShell: c.wrap(p, goal.WrapShell)}
	if goal.WrapShell {
		if other := c.OtherHook("."); other != "" {
			p.SwitchedOff = cmp.Or(p.SwitchedOff, "set up, but its shell answers plainly and nothing is stored while the hook in "+other+" acts on its output")
		}
	}
	for _, file := range p.files {
		p.err = cmp.Or(p.err, file.Err)
	}
	return p, p.err
}

// open gives the same file for the same path, so that its edits add up.
func (p *Plan) open(path string) *settings.File {
	if i := slices.IndexFunc(p.files, func(f *settings.File) bool { return f.Path == path }); i >= 0 {
		return p.files[i]
	}
	p.files = append(p.files, settings.Open(path))
	return p.files[len(p.files)-1]
}

// saveLast moves a file behind all that have been opened.
func (p *Plan) saveLast(file *settings.File) {
	p.files = append(slices.DeleteFunc(p.files, func(f *settings.File) bool { return f == file }), file)
}

// noteSwitch looks at a setting that the user may have made false. It stays so.
func (p *Plan) noteSwitch(file *settings.File, key settings.Key) {
	if file.Get(key) == false {
		p.switchedOff(file, key)
	}
}

func (p *Plan) switchedOff(file *settings.File, key settings.Key) {
	p.SwitchedOff = cmp.Or(p.SwitchedOff, "set up, but switched off by "+key.String()+" in "+file.Path)
}

// Change is what a plan does to one file.
type Change struct {
	File string   `json:"file"`
	Diff []string `json:"diff"`
	// Commands are the client's own, where they make the change.
	Commands []string `json:"commands,omitempty"`
}

// Changes is empty where the client is at its goal already.
func (p *Plan) Changes() []Change {
	changes := []Change{}
	for _, file := range p.changed() {
		change := Change{File: file.Path, Diff: file.Diff()}
		if file == p.viaCommands {
			for _, command := range p.commands {
				change.Commands = append(change.Commands, task.Quote(command...))
			}
		}
		changes = append(changes, change)
	}
	return changes
}

func (p *Plan) changed() []*settings.File {
	return slices.DeleteFunc(slices.Clone(p.files), func(f *settings.File) bool { return !f.Changed() })
}

// Apply makes the changes. It makes none if one of the files is read-only.
func (p *Plan) Apply(ctx context.Context) error {
	for _, file := range p.changed() {
		if err := file.Writable(); err != nil {
			return err
		}
	}
	for _, file := range p.changed() {
		if file == p.viaCommands {
			if err := p.runCommands(ctx); err != nil {
				return err
			}
		} else if err := file.Save(); err != nil {
			return task.Errorf(task.BadConfig, "cannot write %s: %v; mend that and run this again", file.Path, err)
		}
	}
	return nil
}

func (p *Plan) runCommands(ctx context.Context) error {
	for _, argv := range p.commands {
		if said, err := exec.CommandContext(ctx, argv[0], argv[1:]...).CombinedOutput(); err != nil {
			return task.Errorf(task.Unavailable, "`%s` failed (%v): %s", task.Quote(argv[:3]...), err, strings.TrimSpace(string(said)))
		}
	}
	return nil
}

// folder is where a client keeps its settings: the variable's value, else below the user's home.
func folder(variable, belowHome string) string {
	return absolute(cmp.Or(os.Getenv(variable), os.Getenv("HOME")+"/"+belowHome))
}
