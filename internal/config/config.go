// Package config reads the config file. Each key is one row of the table in
// settings.go.
package config

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"taskd/internal/format"
	"taskd/internal/task"
)

// Config holds every setting.
type Config struct {
	EnableTruncation bool
	Budget           task.Budget
	Condense         format.Condense
	Limits           Limits
	Shell            string // for commands that are given as text

	origins map[string]string // by key, for values that are not the default
}

// Limits are the settings that the daemon applies to all tasks.
type Limits struct {
	MaxRunning int
	TaskQuota  int64
	TotalQuota int64
	Retention  time.Duration
	OnEnd      string // the hook
}

// Default is the config without a file.
func Default() Config {
	return Config{
		EnableTruncation: true,
		Shell:            task.Shell,
		Budget:           task.Budget{View: "tail", MaxChars: task.DefaultMaxChars},
		Condense:         format.DefaultCondense(),
		Limits:           Limits{MaxRunning: 256, TaskQuota: 1 << 30, TotalQuota: 10 << 30, Retention: 720 * time.Hour},
	}
}

// Options resolves a view's limits. asked holds what the call, the environment
// and the task have set; defaultLines applies where no level sets a line limit.
func (c Config) Options(asked task.Budget, defaultLines task.Lines) format.Options {
	budget := asked.Or(c.Budget).Or(task.Budget{MaxLines: defaultLines})
	options := format.Options{View: budget.View, MaxChars: int(budget.MaxChars), MaxLines: int(budget.MaxLines), Condense: c.Condense}
	if !c.EnableTruncation {
		options.MaxLines, options.Condense.Enabled = 0, false
	}
	return options
}

// Override returns the config with assignments of the form condense.KEY=VALUE.
func (c Config) Override(assignments []string) (Config, error) {
	for _, assignment := range assignments {
		key, text, found := strings.Cut(assignment, "=")
		key = canonical(key)
		if !found || !strings.HasPrefix(key, "condense.") {
			return c, task.Errorf(task.Invalid, "set: %q is not of the form condense.KEY=VALUE, such as condense.grep.max_matches=20", assignment)
		}
		if err := c.set(key, strings.TrimSpace(text)); err != nil {
			return c, task.Errorf(task.Invalid, "set: %v", err)
		}
	}
	return c, nil
}

// Value is one effective setting.
type Value struct {
	Key    string `json:"key"`
	Value  any    `json:"value"`
	Source string `json:"source"` // "default", FILE:LINE or a variable's name
}

// Values lists every setting.
func (c Config) Values() []Value {
	var values []Value
	for _, s := range c.settings() {
		values = append(values, Value{s.key, s.get(), cmp.Or(c.origins[s.key], "default")})
	}
	return values
}

func (c *Config) set(key, text string) error {
	var neighbours []string
	for _, s := range c.settings() {
		if s.key == key {
			return s.set(text)
		}
		if table, _, _ := strings.Cut(key, "."); strings.HasPrefix(s.key, table+".") || strings.HasSuffix(s.key, "."+key[strings.LastIndex(key, ".")+1:]) {
			neighbours = append(neighbours, s.key)
		}
	}
	if neighbours == nil {
		return fmt.Errorf("unknown key %s; the tables are output, condense, run, queue, hooks and storage", format.Printable(key))
	}
	return fmt.Errorf("unknown key %s; remove it or use one of %s", format.Printable(key), strings.Join(neighbours, ", "))
}

// canonical forgives another letter case and - for _.
func canonical(key string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(key)), "-", "_")
}
