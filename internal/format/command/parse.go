package command

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxDepth bounds how many scripts are read one inside another, by sh -c or eval.
const maxDepth = 8

// A reader walks a script and notes its steps.
type reader struct {
	line  Line
	depth int
}

// A place is the folder and the variables of a shell. A subshell has a copy.
type place struct {
	dir       string
	variables []string
}

func (p *place) with(variables ...string) *place {
	return &place{p.dir, slices.Concat(p.variables, variables)}
}

// mostVariables bounds what each step copies.
const mostVariables = 100

func (p *place) set(variables []string) {
	if p.variables = slices.Concat(p.variables, variables); len(p.variables) > mostVariables {
		p.variables = []string{noValue}
	}
}

func (p *place) change(to string) {
	switch {
	case to == "" || to == "-" || strings.ContainsAny(to, "$`~*?"):
		p.dir = ""
	case path.IsAbs(to):
		p.dir = path.Clean(to)
	case p.dir != "":
		p.dir = path.Join(p.dir, to)
	}
}

func parse(script string) (*syntax.File, error) {
	return syntax.NewParser().Parse(strings.NewReader(script), "")
}

func (r *reader) script(script string, at *place) {
	if r.depth == maxDepth {
		return
	}
	file, err := parse(script)
	if err != nil {
		return
	}
	r.depth++
	r.within(script, file, at)
	r.depth--
}

// within reads the statements that lie directly in a node.
func (r *reader) within(script string, parent syntax.Node, at *place) {
	syntax.Walk(parent, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			r.statement(script, node, at)
			return false
		case *syntax.Word: // what $(...) prints is no output
			return false
		}
		return true
	})
}

func (r *reader) statement(script string, stmt *syntax.Stmt, at *place) {
	first := len(r.line.Steps)
	switch cmd := stmt.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		if own := r.settings(script, cmd.Assigns); len(cmd.Args) == 0 {
			at.set(own)
		} else {
			r.call(spellAll(script, cmd.Args), at, own...)
		}
	case *syntax.DeclClause:
		at.set(r.settings(script, cmd.Args))
	case *syntax.TestClause:
		r.call([]string{"test"}, at)
	case *syntax.BinaryCmd:
		r.pair(script, cmd, at)
	case *syntax.Subshell:
		r.within(script, cmd, at.with())
	default:
		r.within(script, cmd, at)
	}
	toFile, fromText := redirections(script, stmt)
	for i := first; i < len(r.line.Steps); i++ {
		step := &r.line.Steps[i]
		step.negated = step.negated || stmt.Negated
		step.Filtered = step.Filtered || toFile
		if step.Kind == Print && (toFile || fromText && step.Words[0] == "cat") {
			step.Kind = Aside
		}
	}
}

// pair reads the two sides of &&, || or a pipe.
func (r *reader) pair(script string, cmd *syntax.BinaryCmd, at *place) {
	piped := cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll
	if piped {
		at = at.with()
	}
	first := len(r.line.Steps)
	r.statement(script, cmd.X, at)
	middle := len(r.line.Steps)
	r.statement(script, cmd.Y, at)
	left, right := r.line.Steps[first:middle], r.line.Steps[middle:]
	if len(left) == 0 || len(right) == 0 {
		return
	}
	left[len(left)-1].needed = cmd.Op == syntax.AndStmt
	right[0].Piped = piped
	if piped && (!right[0].passesAll() || right[0].Filtered) {
		for i := range left {
			left[i].Filtered = true
		}
	}
}

func redirections(script string, stmt *syntax.Stmt) (toFile, fromText bool) {
	for _, redirect := range stmt.Redirs {
		switch redirect.Op {
		case syntax.RdrOut, syntax.AppOut, syntax.RdrClob, syntax.RdrAll, syntax.AppAll:
			target := spell(script, redirect.Word)
			toFile = toFile || (redirect.N == nil || redirect.N.Value == "1") && target != "/dev/stdout" && target != "/dev/stderr"
		case syntax.Hdoc, syntax.DashHdoc:
			fromText = true
		default:
		}
	}
	return toFile, fromText
}

const plainSetting = "TASKD_PLAIN=1"

// settings spells assignments. The one that is meant for taskd is only noted.
func (r *reader) settings(script string, assigns []*syntax.Assign) (settings []string) {
	for _, assign := range assigns {
		from, to := span(script, assign)
		setting := script[from:to]
		if assign.Name != nil && assign.Value != nil && !assign.Append {
			setting = assign.Name.Value + "=" + spell(script, assign.Value)
		}
		if setting == plainSetting {
			r.line.plain = true
		} else {
			settings = append(settings, setting)
		}
	}
	return settings
}

// call notes a simple command, with the variables that are set for it alone.
func (r *reader) call(words []string, at *place, own ...string) {
	if len(words) == 0 {
		return
	}
	start := programAt(words)
	for i, word := range words[:start] {
		switch {
		case word == plainSetting:
			r.line.plain = true
		case isSetting(word), i > 0 && listed("-u --unset", words[i-1]), i > 0 && words[i-1] == "env" && strings.HasPrefix(word, "-"):
			own = append(own, word)
		}
	}
	step := Step{Words: append([]string{path.Base(words[start])}, words[start+1:]...), Dir: at.dir, wrapped: words[:start]}
	step.Variables = slices.Concat(at.variables, own)
	switch program := step.Words[0]; {
	case program == "eval":
		at.set(own)
		r.script(strings.Join(step.Words[1:], " "), at)
		return
	case scriptAt(step.Words) > 0:
		r.script(step.Words[scriptAt(step.Words)], at.with(own...))
		return
	case program == "cd", program == "pushd":
		at.change(step.verb())
	case program == "unset":
		at.set(step.Words[1:])
	case program == "popd":
		at.dir = ""
	}
	step.Kind = kindOf(step)
	r.line.Steps = append(r.line.Steps, step)
}

func spellAll(script string, words []*syntax.Word) []string {
	spelled := make([]string, len(words))
	for i, word := range words {
		spelled[i] = spell(script, word)
	}
	return spelled
}

// spell takes the quotes off a word.
func spell(script string, word *syntax.Word) string {
	var out strings.Builder
	spellParts(&out, script, word.Parts, false)
	return out.String()
}

func spellParts(out *strings.Builder, script string, parts []syntax.WordPart, quoted bool) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			for i := 0; i < len(part.Value); i++ {
				if part.Value[i] == '\\' && i+1 < len(part.Value) && (!quoted || strings.IndexByte("\"\\$`", part.Value[i+1]) >= 0) {
					i++
				}
				out.WriteByte(part.Value[i])
			}
		case *syntax.SglQuoted:
			out.WriteString(part.Value)
		case *syntax.DblQuoted:
			spellParts(out, script, part.Parts, true)
		default:
			from, to := span(script, part)
			out.WriteString(script[from:to])
		}
	}
}

// span returns where a node stands in the script.
func span(script string, node syntax.Node) (from, to int) {
	to = min(int(node.End().Offset()), len(script))
	return min(int(node.Pos().Offset()), to), to
}
