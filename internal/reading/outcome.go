package reading

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"taskd/internal/format"
	"taskd/internal/format/command"
	"taskd/internal/format/report"
	"taskd/internal/history"
	"taskd/internal/storage"
	"taskd/internal/task"
	"taskd/internal/worktree"
)

// fetchTimeout is how long an outcome waits for another machine's output.
const fetchTimeout = 10 * time.Second

// Witnessed is what the caller of an import knows of the run beside its exit code.
type Witnessed struct {
	Started time.Time // or any time before; zero if it is not known
	Stopped bool      // by a timeout or a signal
	Partial bool      // some of the output is missing
}

// A plan is a task that may have an outcome.
type plan struct {
	storage.Record
	Witnessed
	line command.Line
	text []byte // stands in for an output that is not stored, unless it is nil
}

func commandOf(r *storage.Record) command.Line { return command.Parse(task.Convert[string](r.Argv)) }

// planOf reads nothing. A guest's outcome is for its owner to keep.
func planOf(r *storage.Record) (p plan, concerned bool) {
	if r.HookOf != 0 || r.OutputRemoved || r.UID != "" && !r.Elsewhere() || r.Attempt == 0 && r.State != task.Imported {
		return p, false
	}
	p = plan{Record: *r, line: commandOf(r)}
	if r.StartedAt != 0 {
		p.Started = time.Unix(0, r.StartedAt)
	}
	hasOutput := r.Output.V.Bytes > 0 || !r.State.Final() || r.State == task.Imported
	return p, p.line.Builds() || hasOutput && history.MayTest(p.line)
}

// A site is where a task's tests ran.
type site struct {
	project string
	folder  history.Folder
	scope   storage.Scope
}

func (p plan) locate() site {
	var s site
	dir := string(p.Cwd)
	if steps := history.MainSteps(p.line); len(steps) > 0 && steps[0].Dir != "." {
		cd := steps[0].Dir
		target := cd
		if !filepath.IsAbs(cd) {
			target = filepath.Join(dir, cd)
		}
		switch info, err := os.Stat(target); {
		case cd != "" && err == nil && info.IsDir():
			dir = target
		case cd == "" || !strings.HasSuffix(dir, "/"+cd): // else an agent's shell has told of the folder that it ended in
			s.folder.Elsewhere = "cd " + cd
		}
	}
	if real, err := filepath.EvalSymlinks(dir); err == nil && dir != "" {
		dir = real
		s.project, _ = worktree.Project(dir)
	}
	s.project = cmp.Or(s.project, dir)
	if given := string(p.Project); given != "" && strings.HasPrefix(dir, given+"/") && !worktree.IsTop(s.project) {
		s.project = given
	}
	s.folder.Path, _ = filepath.Rel(s.project, dir)
	s.scope = storage.ScopeOf(s.project, &p.Record)
	return s
}

func (rec *Recorder) findOrMake(ctx context.Context, p plan) (storage.Outcome, error) {
	if kept, found, err := rec.rd.Store.Outcome(p.ID); err != nil {
		return storage.Outcome{}, err
	} else if found {
		return kept, nil
	}
	read, run, err := rec.rd.readRun(ctx, p)
	if read == nil || err != nil {
		return storage.Outcome{}, err
	}
	at := p.locate()
	run.Folder = at.folder
	o := storage.Outcome{Outcome: history.New(run, read), Scope: at.scope}
	o.ID = p.ID
	if !p.Started.IsZero() && o.RanThrough() && p.Attempt <= 1 {
		o.Took = time.Unix(0, p.EndedAt).Sub(p.Started)
	}
	if of := p.Snapshot; of != nil && p.Needs == 0 && of.Inputs == nil {
		o.Tree = history.Tree{Commit: of.Commit, Clean: of.Clean, Files: of.ID}
	} else if of == nil && !p.Started.IsZero() && !p.Elsewhere() {
		o.Tree = rec.trees.during(ctx, at.project, p)
	}
	if filepath.IsAbs(at.project) {
		sources := history.NewSources(os.DirFS(at.project))
		sources.Locate(o.Outcome)
		rec.catchUp(ctx, p.ID, at.scope)
		earlier, _ := rec.rd.Store.Earlier(o)
		sources.Check(o.Outcome, history.FindGone(o.Outcome, earlier.Recent))
	}
	if ctx.Err() != nil { // the look at its files was cut short
		return storage.Outcome{}, ctx.Err()
	}
	return o, rec.ledger.KeepOutcome(o)
}

// readRun reads the latest attempt. Its report is nil for a run that neither builds nor tests.
func (rd *Reader) readRun(ctx context.Context, p plan) (*report.Report, history.Run, error) {
	options := withHints(format.Options{}, &p.Record)
	run := history.Run{Command: p.line, ExitCode: p.ExitCode, Stopped: options.Stopped || p.Stopped || p.State == task.Lost, Partial: p.Partial}
	if p.EndedAt != 0 {
		run.Ended = time.Unix(0, p.EndedAt)
	}
	run.SetVariables = len(p.EnvNames) > 0
	var src format.Source
	var linesBefore int64
	switch {
	case p.text != nil:
		src, run.Lines = sourceOf(p.text, ""), countLines(p.text)
	case p.Elsewhere():
		end := rd.fetchEnd(ctx, p)
		if end == nil {
			return nil, run, nil
		}
		src, run.Lines = sourceOf(end, ""), countLines(end)
		run.Partial = int64(len(end)) < p.Output.V.Bytes-options.AttemptStart
		linesBefore, options.AttemptStart = p.Output.V.Lines()-run.Lines, 0
	default:
		in, err := rd.open(ctx, p.Record, options.AttemptStart > 0)
		if err != nil {
			return nil, run, err
		}
		defer in.file.Close()
		src, run.Lines = in.source, in.record.Output.V.Lines()
		run.Partial = run.Partial || len(src.Gaps) > 0
	}
	if src.Removed || !p.line.Builds() && !endsInTests(src) {
		return nil, run, nil
	}
	read, err := format.ReadReport(src, options)
	if err != nil {
		return nil, run, err
	}
	for i := range read.Failures {
		read.Failures[i].First += linesBefore
	}
	return read, run, nil
}

func endsInTests(src format.Source) bool {
	end := sourceFrom(src, max(src.Size-history.SampleBytes, 0))
	sample, err := end.Read(0, end.Size)
	return err == nil && history.EndsInTests(sample)
}

// fetchEnd returns the last of what another machine's task wrote, or nil if it is of no use or not to be had.
func (rd *Reader) fetchEnd(ctx context.Context, p plan) []byte {
	if !p.line.Builds() {
		if copied, err := rd.Store.Copy(p.ID); err != nil || !history.EndsInTests(copied.Tail) {
			return nil
		}
	}
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	fetched := rd.fetchBaseline(ctx, p.Record)
	if fetched.Baseline == nil {
		return nil
	}
	end, _ := fetched.Read(0, fetched.Size) // it is in memory
	return append([]byte{}, end...)
}

func countLines(text []byte) int64 {
	lines := bytes.Count(text, []byte{'\n'})
	if len(text) > 0 && text[len(text)-1] != '\n' {
		lines++
	}
	return int64(lines)
}
