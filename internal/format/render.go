package format

import (
	"fmt"
	"strings"

	"taskd/internal/format/text"
)

// The views that other views name.
const (
	viewTail  = "tail"
	viewHead  = "head"
	viewAuto  = "auto"
	viewBrief = "brief"
	viewBuild = "build"
	viewLines = "lines"
)

// A kind is one view. Condensed kinds have a switch, number their lines and
// give way to tail when switched off.
type kind struct {
	name       string
	render     func(Source, Options) (View, error)
	enabled    func(Condense) bool // nil for a view that does not condense
	recognises func(sample) bool   // nil for a view that auto does not pick from a sample
}

// kinds is the table of views. auto takes the first that recognises the output.
func kinds() []kind {
	return []kind{
		{viewTail, tail, nil, nil},
		{viewHead, head, nil, nil},
		{viewAuto, auto, func(Condense) bool { return true }, nil},
		{viewBuild, build, func(c Condense) bool { return c.Build.Enabled }, nil},
		{"git-diff", gitDiff, func(c Condense) bool { return c.GitDiff.Enabled }, isDiff},
		{"git-log", gitLog, func(c Condense) bool { return c.GitLog.Enabled }, isGitLog},
		{"grep", grep, func(c Condense) bool { return c.Grep.Enabled }, isGrep},
		{"ls", ls, func(c Condense) bool { return c.Ls.Enabled }, isListing},
		{viewBrief, brief, func(Condense) bool { return true }, nil},
	}
}

// Names returns the names of the views.
func Names() []string {
	var names []string
	for _, k := range kinds() {
		names = append(names, k.name)
	}
	return names
}

// kindOf returns the view that recognises a sample.
func kindOf(s sample) (kind, bool) {
	for _, k := range kinds() {
		if k.recognises != nil && k.recognises(s) {
			return k, true
		}
	}
	return kind{}, false
}

// lookUp returns the view of that name, or tail when it is switched off.
func lookUp(name string, settings Condense) (kind, error) {
	for _, k := range kinds() {
		if k.name != name {
			continue
		}
		if k.enabled == nil || settings.Enabled && k.enabled(settings) {
			return k, nil
		}
		name = ""
		break
	}
	if name == "" {
		return lookUp(viewTail, settings)
	}
	return kind{}, fmt.Errorf("there is no view %q; use one of %s", name, strings.Join(Names(), ", "))
}

// NeedsIndex reports whether Render makes use of Source.Marks for these options.
func NeedsIndex(opt Options) bool {
	if opt.Lines.First > 0 {
		return true
	}
	k, err := lookUp(opt.View, opt.Condense)
	return err == nil && k.enabled != nil && opt.Cursor > 0
}

// Render returns the view that opt asks for. It fails only on an unknown view
// or when the source cannot be read. It reads in small steps, so a source that
// fails once its context is cancelled stops it at once.
func Render(src Source, opt Options) (View, error) {
	k, err := lookUp(opt.View, opt.Condense)
	if err != nil {
		return View{}, err
	}
	if opt.Lines.First > 0 {
		k, opt.Cursor = kind{name: viewLines, render: lineRange}, 0
	}
	opt.MaxChars = max(opt.MaxChars, 1)
	opt.Cursor = min(max(opt.Cursor, 0), src.Size)
	if src.Removed {
		return removed(src, opt, k), nil
	}
	if opt.Encoding != "" {
		return renderDecoded(k, src, opt)
	}
	if src, err = src.WholeCharacters(opt.Cursor); err != nil {
		return View{}, err
	}
	if k.enabled != nil && k.name != viewBrief {
		return condense(k, src, opt)
	}
	return k.render(src, opt)
}

func removed(src Source, opt Options, k kind) View {
	view := View{Name: k.name, Cursor: src.Size}
	if k.enabled != nil {
		view.Name = viewTail
	}
	if k.name == viewBrief {
		view.list(nil, nil)
	}
	if opt.Cursor < src.Size {
		view.Content, view.Truncated = text.FirstChars(cutHeader(src, opt.MaxChars), opt.MaxChars), true
	}
	return view
}
