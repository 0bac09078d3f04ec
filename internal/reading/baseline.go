package reading

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"taskd/internal/format"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// Baseline says what a view is compared with. The zero value is the newest earlier
// task that passed with the same command in the same folder.
type Baseline struct {
	None bool
	Task int64
	File string
}

// FindBaseline checks a caller's choice, which is a task, "none" or a file. A task
// that has since been removed is as good as none.
func (rd *Reader) FindBaseline(ref task.Ref, file string) (Baseline, error) {
	switch {
	case ref != "" && file != "":
		return Baseline{}, task.Errorf(task.Invalid, "give either baseline or baseline_file")
	case file != "":
		if info, err := os.Stat(file); err != nil || !filepath.IsAbs(file) || !info.Mode().IsRegular() {
			return Baseline{}, task.Errorf(task.Invalid, "baseline: %.200q is not the absolute path of a regular file", file)
		}
		return Baseline{File: file}, nil
	case ref == "" || ref == task.NoBaseline:
		return Baseline{None: ref != ""}, nil
	}
	r, err := rd.Store.Find(ref)
	if !task.NotFound.Is(err) {
		return Baseline{Task: r.ID}, err
	}
	last, err := rd.Store.LastID()
	if id, isID := ref.ID(); err != nil || isID && id > 0 && id <= last {
		return Baseline{None: true}, err
	}
	return Baseline{}, task.Errorf(task.NotFound, "baseline: %.200q is neither a file nor a task; give one of those, or none", ref)
}

// openedBaseline is empty where there is none.
type openedBaseline struct {
	*format.Baseline
	id   int64
	file *os.File
}

// openBaseline never fails, since a view is better without a baseline than not at all.
func (rd *Reader) openBaseline(ctx context.Context, of *storage.Record, choice Baseline, view string) openedBaseline {
	var r storage.Record
	switch {
	case choice.File != "":
		return openFile(choice.File)
	case choice.Task != 0:
		r, _ = rd.Store.Get(choice.Task)
	case !choice.None && view == "brief":
		r = rd.lastPass(ctx, *of)
	}
	if r.ID == 0 {
		return openedBaseline{}
	}
	if r.Elsewhere() {
		return rd.fetchBaseline(ctx, r)
	}
	in, err := rd.open(ctx, r, false)
	if err != nil || in.source.Removed {
		return openedBaseline{}
	}
	// The attempts that failed before it passed would make their causes look harmless.
	if attempts := r.Attempts.V; len(attempts) > 1 {
		in.source = sourceFrom(in.source, attempts[len(attempts)-1].OutputStart)
	}
	return openedBaseline{&format.Baseline{Source: in.source, Name: fmt.Sprint("task ", r.ID)}, r.ID, in.file}
}

// mostPassesTried bounds the outputs that are read to find one that really passed.
const mostPassesTried = 4

// lastPass leaves out the runs that report failures and exit 0, as they do through a pipe.
func (rd *Reader) lastPass(ctx context.Context, before storage.Record) storage.Record {
	for range mostPassesTried {
		r, found, _ := rd.Store.Baseline(&before)
		if !found || !rd.failedUnseen(ctx, &r) {
			return r
		}
		before.ID = r.ID
	}
	return storage.Record{}
}

func openFile(path string) openedBaseline {
	file, err := os.Open(path)
	if err != nil {
		return openedBaseline{}
	}
	info, err := file.Stat()
	if err != nil {
		return openedBaseline{file: file}
	}
	return openedBaseline{Baseline: &format.Baseline{Source: format.Source{Data: file, Size: info.Size(), Path: path}, Name: path}, file: file}
}

// sourceFrom is the output from an offset on, or from the last gap after it.
func sourceFrom(src format.Source, offset int64) format.Source {
	for _, gap := range src.Gaps {
		offset = max(offset, gap.End.Offset)
	}
	size := max(src.Size-offset, 0)
	return format.Source{Data: io.NewSectionReader(src.Data, offset, size), Size: size, Path: src.Path}
}
