package config

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"taskd/internal/task"
)

const (
	smallestQuota = 1 << 10
	highestCount  = 100_000
)

// setting ties a key to a field of a Config.
type setting struct {
	key string
	get func() any
	set func(text string) error
}

func (c *Config) settings() []setting {
	return []setting{
		boolean("output.enable_truncation", &c.EnableTruncation),
		bind("output.max_chars", &c.Budget.MaxChars, task.ParseChars, nil),
		bind("output.max_lines", &c.Budget.MaxLines, task.ParseLines, noneIfZero),
		bind("output.view", &c.Budget.View, task.ParseView, nil),
		boolean("condense.enabled", &c.Condense.Enabled),
		boolean("condense.git_diff.enabled", &c.Condense.GitDiff.Enabled),
		count("condense.git_diff.head_lines", &c.Condense.GitDiff.HeadLines, 0),
		count("condense.git_diff.tail_lines", &c.Condense.GitDiff.TailLines, 0),
		boolean("condense.git_log.enabled", &c.Condense.GitLog.Enabled),
		count("condense.git_log.max_lines", &c.Condense.GitLog.Max, 1),
		boolean("condense.grep.enabled", &c.Condense.Grep.Enabled),
		count("condense.grep.max_matches", &c.Condense.Grep.Max, 1),
		boolean("condense.ls.enabled", &c.Condense.Ls.Enabled),
		count("condense.ls.max_entries", &c.Condense.Ls.Max, 1),
		boolean("condense.build.enabled", &c.Condense.Build.Enabled),
		count("condense.build.head_lines", &c.Condense.Build.HeadLines, 0),
		count("condense.build.tail_lines", &c.Condense.Build.TailLines, 0),
		bind("run.shell", &c.Shell, task.ParseShell, nil),
		count("queue.max_running", &c.Limits.MaxRunning, 1),
		bind("hooks.on_end", &c.Limits.OnEnd, parseCommand, noneIfZero),
		size("storage.task_quota", &c.Limits.TaskQuota),
		size("storage.total_quota", &c.Limits.TotalQuota),
		period("storage.retention", &c.Limits.Retention),
	}
}

func bind[T any](key string, field *T, parse func(key, text string) (T, error), show func(T) any) setting {
	if show == nil {
		show = func(value T) any { return value }
	}
	return setting{
		key: key,
		get: func() any { return show(*field) },
		set: func(text string) (err error) {
			*field, err = parse(key, text)
			return err
		},
	}
}

func noneIfZero[T comparable](value T) any {
	if task.OrNil(value) == nil {
		return nil
	}
	return value
}

func parseCommand(key, text string) (string, error) {
	return strings.TrimSpace(text), task.CheckArguments(key, task.Text(text))
}

func boolean(key string, field *bool) setting {
	return bind(key, field, func(key, text string) (bool, error) {
		if lower := strings.ToLower(text); lower == "true" || lower == "false" {
			return lower == "true", nil
		}
		return false, fmt.Errorf("%s must be true or false, got %q", key, text)
	}, nil)
}

func count(key string, field *int, lowest int64) setting {
	return bind(key, field, func(key, text string) (int, error) {
		n, err := task.ParseInt(key, text, lowest, highestCount)
		return int(n), err
	}, nil)
}

func size(key string, field *int64) setting {
	return bind(key, field, func(key, text string) (int64, error) {
		n, err := humanize.ParseBytes(text)
		// The parser drops commas, which would make 1,5GiB fifteen.
		if err != nil || n < smallestQuota || n > math.MaxInt64/2 || strings.Contains(text, ",") {
			return 0, fmt.Errorf(`%s must be a size of at least 1KiB, such as "500MB" or "1.5GiB", got %q`, key, text)
		}
		return int64(n), nil
	}, func(n int64) any { return strings.NewReplacer(".0 ", "", " ", "").Replace(humanize.IBytes(uint64(n))) })
}

func period(key string, field *time.Duration) setting {
	return bind(key, field, func(key, text string) (time.Duration, error) {
		d, err := task.ParseDuration(key, text)
		if err == nil && d == 0 {
			err = fmt.Errorf(`%s must be more than 0; to keep output for good, give a long time such as "36500d"`, key)
		}
		return time.Duration(d), err
	}, func(d time.Duration) any { return task.Duration(d) })
}
