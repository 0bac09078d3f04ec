package main

import (
	"io"
	"os"
	"path/filepath"

	"taskd/internal/api"
	"taskd/internal/format"
	"taskd/internal/task"
)

// openFiles are those that condense reads a view from.
type openFiles []*os.File

func (o *openFiles) close() {
	for _, file := range *o {
		file.Close()
	}
}

// source reads a named file in place. Anything else goes through a temporary
// file, so that memory does not grow with the input.
func (o *openFiles) source(file *os.File, encoding string) (format.Source, error) {
	info, err := file.Stat()
	if err != nil {
		return format.Source{}, err
	}
	text, decoded := asUTF8(file, encoding)
	var path string
	// Files such as those in /proc claim to be empty.
	if file != os.Stdin && info.Mode().IsRegular() && info.Size() > 0 {
		path, err = filepath.Abs(file.Name())
		if err != nil || !decoded {
			return format.Source{Data: file, Size: info.Size(), Path: path}, err
		}
	}
	spool, err := o.spool()
	if err != nil {
		return format.Source{}, err
	}
	size, err := io.Copy(spool, text)
	return format.Source{Data: spool, Size: size, Path: path}, err
}

func (o *openFiles) spool() (*os.File, error) {
	spool, err := os.CreateTemp("", "taskctl-")
	if err != nil {
		return nil, task.Errorf(task.Unavailable, "cannot hold the input: %v; set TMPDIR to a folder that you can write", err)
	}
	*o = append(*o, spool)
	return spool, os.Remove(spool.Name())
}

func (o *openFiles) baselineFile(path, encoding string) (*format.Baseline, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, task.Errorf(task.Invalid, "--baseline: %v", err)
	}
	*o = append(*o, file)
	source, err := o.source(file, encoding)
	return &format.Baseline{Source: source, Name: path}, err
}

// baselineTask fetches a task's output. It returns nil if that is gone, since a view can do without.
func (o *openFiles) baselineTask(in *invocation, ref task.Ref) *format.Baseline {
	spool, err := o.spool()
	if err == nil {
		err = in.client.Stream(in.ctx, ref, &api.Stream{To: spool, OnGap: func(int64) {}})
	}
	if err != nil {
		return nil
	}
	size, err := spool.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil
	}
	return &format.Baseline{Source: format.Source{Data: spool, Size: size}, Name: "task " + string(ref)}
}
