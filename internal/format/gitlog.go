package format

import (
	"bytes"
	"slices"

	"taskd/internal/format/text"
)

const shortHash = 7

// gitLog gives one line for each commit: its short hash and its subject.
func gitLog(src Source, opt Options) (View, error) {
	log := commitList{opt: opt}
	lines := text.NewReader(src, opt.Cursor)
	for (!log.full || seeksStrays(lines, opt)) && lines.Next() {
		log.read(lines)
	}
	log.endLog()
	return log.view(lines, opt)
}

// A commitList follows a log of commits, also past those that it has room for.
type commitList struct {
	rowList
	opt                             Options
	full                            bool
	inCommit, wantsSubject, inPatch bool
	afterBlank                      bool
	// trailing holds the indented lines that end the latest commit of a failed command.
	trailing strays
}

func (c *commitList) read(lines *text.Reader) {
	content := lines.Text
	c.full = c.full || c.chars > c.opt.MaxChars
	c.inPatch = c.inPatch || text.Starts(content, "diff --")
	switch hash := commitHash(content); {
	case hash != nil:
		if !c.afterBlank {
			c.endLog()
		}
		c.full = c.full || c.items >= c.opt.Condense.GitLog.Max
		if !c.full {
			c.add(string(hash[:shortHash])+" |", lines.Number)
			c.items++
		}
		c.inCommit, c.wantsSubject, c.inPatch, c.trailing = true, true, false, strays{}
	case c.inCommit && (isCommitLine(content) || c.inPatch && isDiffLine(content) || isChangedPath(content)) && (c.full || c.absorb(lines.Number)):
		c.readInCommit(lines)
	default:
		c.endLog()
		c.inCommit = false
		c.strays.addLine(lines, c.opt.MaxChars)
		if !c.full {
			c.add(text.Clip(content), lines.Number)
		}
	}
	c.afterBlank = len(withoutGraph(content)) == 0
}

func (c *commitList) readInCommit(lines *text.Reader) {
	switch content := lines.Text; {
	case c.wantsSubject && !c.inPatch && len(messageLine(content)) > 0:
		c.wantsSubject = false
		if !c.full {
			subject := text.Clip(messageLine(content))
			c.rows[len(c.rows)-1].text += " " + subject
			c.chars += text.Chars(subject)
		}
	case !c.opt.Failed:
	case len(content) == 0 || content[0] == ' ' && !isStatLine(content[text.Indentation(content)-1:]) && (c.inPatch || !c.wantsSubject):
		c.trailing.addLine(lines, c.opt.MaxChars)
	default:
		c.trailing = strays{}
	}
}

// endLog shows the lines that trail the last commit of a log. Nothing tells the
// end of its message from what the next command wrote with an indent.
func (c *commitList) endLog() {
	for i, r := range c.trailing.rows {
		c.strays.add(r, c.opt.MaxChars)
		if last := len(c.rows) - 1; i == 0 && last >= 0 {
			c.rows[last].last = min(c.rows[last].last, r.first-1)
		}
		if !c.full {
			c.rows, c.chars = append(c.rows, r), c.chars+text.Chars(r.text)+1
		}
	}
	c.trailing = strays{}
}

func isGitLog(s sample) bool {
	return s.opensWith(3, func(line []byte) bool { return commitHash(line) != nil }) &&
		s.opensWith(12, func(line []byte) bool { return text.Starts(withoutGraph(line), "Author:") }) &&
		s.mostly(func(line []byte) bool { return commitHash(line) != nil || isCommitLine(line) }) &&
		!slices.ContainsFunc(s.lines, opensFile)
}

// withoutGraph removes indentation and what --graph draws.
func withoutGraph(line []byte) []byte { return bytes.TrimLeft(line, `*|/\_ `) }

// commitHash returns the hash of the commit that line opens, or nil.
func commitHash(line []byte) []byte {
	rest, found := bytes.CutPrefix(withoutGraph(line), []byte("commit "))
	graph := line[:len(line)-len(withoutGraph(line))]
	if !found || len(graph) > 0 && (graph[0] == ' ' || !bytes.Contains(graph, []byte("*")) || bytes.HasSuffix(graph, []byte("    * "))) {
		return nil // a message may quote such a line
	}
	hash, _, _ := bytes.Cut(rest, []byte(" "))
	if len(hash) < shortHash || len(bytes.Trim(hash, "0123456789abcdef")) > 0 {
		return nil
	}
	return hash
}

// isCommitLine recognises a commit's headers, message and statistics.
func isCommitLine(line []byte) bool {
	return len(line) == 0 || text.StartsAny(line, " ", "|", "Author:", "AuthorDate:", "Commit:", "CommitDate:", "Date:", "Merge:", "Notes:", "Reflog", "gpg:")
}

// isChangedPath recognises the lines of --name-status and --numstat.
func isChangedPath(line []byte) bool {
	tab := bytes.IndexByte(line, '\t')
	return tab > 0 && tab <= 1+text.Digits(line[1:])
}

// messageLine returns the text of a line of a commit message, and nil for a header.
func messageLine(line []byte) []byte {
	graph, content, indented := bytes.Cut(line, []byte("    "))
	if !indented || len(withoutGraph(graph)) > 0 || text.StartsAny(withoutGraph(content), "Author:", "Date:  ", "Merge: ") {
		return nil
	}
	return bytes.TrimSpace(content)
}
