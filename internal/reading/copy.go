package reading

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"taskd/internal/format"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// holdsEnd reports whether the copy has all of the output from an offset on.
func (m *missing) holdsEnd(r *storage.Record, from int64) bool {
	return from >= m.copy.Start && m.copy.Start+int64(len(m.copy.Tail)) == r.Output.V.Bytes && r.State != task.Lost && !r.Facts.V.OutputOpen
}

// readCopy answers with the first bytes that the copy has at or after an offset.
func (m *missing) readCopy(r *storage.Record, from int64) Answer {
	a := Answer{Offset: max(from, m.copy.Start), Report: r.Report()}
	if a.Data = m.copy.Tail[min(a.Offset-m.copy.Start, int64(len(m.copy.Tail))):]; len(a.Data) == 0 {
		a.Offset = max(from, r.Output.V.Bytes)
	}
	return a
}

// fits reports whether a brief that was made earlier will do for these options.
func fits(brief string, options *format.Options) bool {
	return brief != "" && options.Cursor == 0 && options.Lines.First == 0 && utf8.RuneCountInString(brief) <= options.MaxChars &&
		(options.MaxLines == 0 || strings.Count(brief, "\n") < options.MaxLines)
}

func copiedBrief(r *storage.Record, copied task.Copy) Answer {
	view := format.View{Content: copied.Brief, Name: "brief", Cursor: r.Output.V.Bytes, Truncated: strings.HasPrefix(copied.Brief, "[Brief")}
	return Answer{View: view, Compared: copied.Baseline != 0, Baseline: copied.Baseline}
}

// viewOfCopy shows what it can of an output that is missing, and says where the rest is.
// A brief stands in for the other condensed views, and the tail for a brief that does not fit.
func viewOfCopy(r *storage.Record, m *missing, options format.Options) (a Answer, err error) {
	if options.Lines.First != 0 || options.View == "head" {
		return a, m
	}
	if !r.State.Final() || len(m.copy.Tail) == 0 {
		a.View = format.View{Name: options.View, Cursor: options.Cursor, Truncated: true, Content: cut("[Truncated. The output "+m.where+"]", options.MaxChars)}
		return a, nil
	}
	note := "[Truncated. The rest " + m.where + "]"
	rest := options
	rest.MaxChars -= utf8.RuneCountInString(note) + 2
	if options.View != "tail" && fits(m.copy.Brief, &rest) {
		a = copiedBrief(r, m.copy)
		a.View.Content, a.View.Truncated = strings.TrimSuffix(a.View.Content, "\n")+"\n"+note+"\n", true
		return a, nil
	}
	tail := m.copy.Tail[min(max(options.Cursor-m.copy.Start, 0), int64(len(m.copy.Tail))):]
	complete := m.holdsEnd(r, options.Cursor)
	if _, lines, found := bytes.Cut(tail, []byte{'\n'}); !complete && found && len(lines) > 0 {
		tail = lines // the first may have lost its start
	}
	rest.View, rest.Cursor, rest.MaxChars, rest.Encoding = "tail", 0, max(rest.MaxChars, 1), withHints(options, r).Encoding
	if a.View, err = format.Render(sourceOf(tail, ""), rest); err != nil {
		return a, err
	}
	if a.View.Truncated {
		_, a.View.Content, _ = strings.Cut(a.View.Content, "\n\n") // its own header
	}
	if a.View.Truncated || !complete {
		a.View.Content, a.View.Truncated = cut(note+"\n\n"+a.View.Content, options.MaxChars), true
	}
	a.View.Cursor = max(options.Cursor, r.Output.V.Bytes)
	return a, nil
}

func cut(text string, chars int) string {
	runes := []rune(text)
	return string(runes[:min(len(runes), chars)])
}
