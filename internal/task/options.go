package task

import (
	"path/filepath"

	"taskd/internal/format"
)

// Options declares each option of a submit. A row gives the flag, the MCP argument
// and the OpenAPI property, and checks all three. The type is that of the field.
func Options() []Option {
	return []Option{{
		Name: "name", Help: "give the task a `NAME` to use in place of its id", Agents: true, Max: maxLabelBytes,
		Field: func(s *Spec) any { return &s.Name }, parse: unchanged(CheckName),
	}, {
		Name: "timeout", Help: "end the task after this `DURATION`", Agents: true, Min: 1,
		Field: func(s *Spec) any { return &s.Timeout },
	}, {
		Name: "key", Help: "return the task that has this `KEY` instead of making another", Agents: true, Max: maxLabelBytes,
		Field: func(s *Spec) any { return &s.Key }, parse: unchanged(checkKey),
	}, {
		Name: "group", Help: "queue the task in `GROUP`, which must exist", Agents: true,
		Field: func(s *Spec) any { return &s.Group },
	}, {
		Name: "priority", Help: "start before queued tasks whose priority is below `N` (default: 0)", Agents: true, Min: -MaxPriority, Max: MaxPriority,
		Field: func(s *Spec) any { return &s.Priority },
	}, {
		Name: "after", Help: "start once task `ID` has succeeded, and be skipped if it does not", Agents: true, Max: maxDependencies,
		Field: func(s *Spec) any { return &s.After },
	}, {
		Name: "after_any", Help: "start once task `ID` has ended in any way", Max: maxDependencies,
		Field: func(s *Spec) any { return &s.AfterAny },
	}, {
		Name: "at", Help: "start no earlier than `TIME`: 02:00, 2026-03-05 02:00 or RFC 3339",
		Field: func(s *Spec) any { return &s.At },
	}, {
		Name: "delay", Help: "start no earlier than this `DURATION` from now",
		Field: func(s *Spec) any { return &s.Delay },
	}, {
		Name: "retries", Help: "run again up to `N` times after a failure or timeout", Agents: true, Max: MaxRetries,
		Field: func(s *Spec) any { return &s.Retries },
	}, {
		Name: "slots", Help: "take `N` of the group's or the worker's slots (default: 1, where there are any)", Max: MaxParallel,
		Field: func(s *Spec) any { return &s.Slots },
	}, {
		Name: "max_fails", Help: "skip a batch's queued tasks after `N` failures", Min: 1, Max: MaxBatch,
		Field: func(s *Spec) any { return &s.MaxFails },
	}, {
		Name: "input", Help: "what the task reads from (default: /dev/null)", Agents: true,
		Field: func(s *Spec) any { return (*string)(&s.Input) },
		Switches: []Switch{
			{string(Pipe), "give the task an input to send text to"},
			{string(Terminal), "give the task a terminal to type into, for REPLs and prompts"},
		},
	}, {
		Name: "shell", Help: "run the command's text with `PROGRAM` -c (default: run.shell, or /bin/sh)",
		Field: func(s *Spec) any { return &s.Shell }, parse: ParseShell,
	}, {
		Name: "memory", Help: "cap the memory of the task's whole tree at `SIZE`, such as 8GiB", Min: 1 << 20,
		Field: func(s *Spec) any { return &s.Memory },
	}, {
		Name: "encoding", Help: "read the output as text in the encoding `NAME`, such as gbk (default: utf-8)",
		Field: func(s *Spec) any { return &s.Encoding }, parse: ParseEncoding,
	}, {
		Name: "on", Help: "run on a machine of `POOL`", Agents: true, Max: maxLabelBytes,
		Field: func(s *Spec) any { return &s.On }, parse: unchanged(func(pool string) error { return CheckPoolName("the pool to run on", pool) }),
	}, {
		Name: "machine", Help: "of that pool, run on `MACHINE`", Max: maxLabelBytes,
		Field: func(s *Spec) any { return &s.Machine }, parse: unchanged(func(name string) error { return CheckPoolName("the machine to run on", name) }),
	}, {
		Name: "snapshot", Help: "run in a copy of the work tree as it is now; the default with --on",
		Field: func(s *Spec) any { return &s.TakeSnapshot },
	}, {
		Name: "in_place", Help: "with --on: run in the worker's own folder, with whatever code that has",
		Field: func(s *Spec) any { return &s.InPlace },
	}, {
		Name: "send", Help: "add the ignored file or folder at `PATH` to the snapshot", Max: maxPaths,
		Field: func(s *Spec) any { return &s.Send }, parse: checkSend,
	}, {
		Name: "return", Help: "bring back the files that the task writes, if they match `GLOB`", Max: maxPaths,
		Field: func(s *Spec) any { return &s.Return }, parse: CheckGlob,
	}, {
		Name: "project", Help: "the absolute path of the project that the task belongs to", NoFlag: true,
		Field: func(s *Spec) any { return &s.Project }, parse: absolutePath,
	}}
}

// ViewOptions declares the options that shape a view. A submit stores them.
func ViewOptions() []Option {
	return []Option{{
		Name: "view", Help: "show this `VIEW`", Choices: format.Names(),
		Field: func(s *Spec) any { return &s.View }, parse: ParseView,
	}, {
		Name: "max_chars", Help: "show at most `N` characters (default: $" + CharLimitVariable + ", or 32000; capped at 160000)", Min: 1,
		Field: func(s *Spec) any { return &s.MaxChars },
	}, {
		Name: "max_lines", Help: "show at most `N` lines", Min: 1, Max: HighestMaxLines,
		Field: func(s *Spec) any { return &s.MaxLines },
	}}
}

// ParseShell reads a program's name or path.
func ParseShell(option, text string) (string, error) {
	if text == "" {
		return "", Errorf(Invalid, "%s is empty; name a program, such as bash", option)
	}
	return text, CheckArguments(option, Text(text))
}

// ParseEncoding reads the name of an encoding.
func ParseEncoding(option, text string) (string, error) {
	name, err := format.CheckEncoding(text)
	if err != nil {
		return "", Errorf(Invalid, "%s: %v", option, err)
	}
	return name, nil
}

func absolutePath(option, text string) (string, error) {
	if !filepath.IsAbs(text) {
		return "", Errorf(Invalid, "%s must be an absolute path, got %.60q", option, text)
	}
	return filepath.Clean(text), CheckArguments(option, Text(text))
}

func unchanged(check func(string) error) func(option, text string) (string, error) {
	return func(_, text string) (string, error) { return text, check(text) }
}
