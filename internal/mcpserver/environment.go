package mcpserver

import (
	"slices"
	"strings"

	"taskd/internal/task"
)

// A preset keeps a program from waiting for a person.
type preset struct {
	variable
	// outranks names the variables that programs read only if this one is unset.
	// Where a call sets one of those, the preset takes its value.
	outranks []string
}

// Git's editor succeeds without a change: a commit without a message fails, and
// `git rebase --continue` keeps the message that it has.
func presets() []preset {
	return []preset{
		{variable{"EDITOR", "false"}, nil},
		{variable{"VISUAL", "false"}, []string{"EDITOR"}},
		{variable{"GIT_EDITOR", "true"}, []string{"VISUAL", "EDITOR"}},
		{variable{"PAGER", "cat"}, nil},
		{variable{"GIT_PAGER", "cat"}, []string{"PAGER"}},
		{variable{"GH_PAGER", "cat"}, []string{"PAGER"}},
		{variable{"MANPAGER", "cat"}, []string{"PAGER"}},
		{variable{"SYSTEMD_PAGER", "cat"}, []string{"PAGER"}},
		{variable{"GIT_TERMINAL_PROMPT", "0"}, nil},
		{variable{"GIT_ASKPASS", ""}, []string{"SSH_ASKPASS"}},
		{variable{"GCM_INTERACTIVE", "never"}, nil},
		{variable{"PYTHONUNBUFFERED", "1"}, nil},
	}
}

// unattended applies the presets to the server's environment. The call's own
// variables are still to be added.
func unattended(env []task.Text, own []variable) []task.Text {
	for _, p := range presets() {
		for _, name := range slices.Backward(p.outranks) {
			if i := slices.IndexFunc(own, func(v variable) bool { return v.name == name }); i >= 0 {
				p.value = own[i].value
			}
		}
		env = task.SetVariable(env, p.name, p.value)
	}
	// Unset, it leaves a rebase to GIT_EDITOR, which the command can then set.
	return slices.DeleteFunc(env, func(entry task.Text) bool { return strings.HasPrefix(string(entry), "GIT_SEQUENCE_EDITOR=") })
}
