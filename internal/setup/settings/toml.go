package settings

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

type tomlSyntax struct{}

func (tomlSyntax) decode(text string) (values map[string]any, err error) {
	err = toml.Unmarshal([]byte(text), &values)
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := located.Position()
		return nil, fmt.Errorf("line %d: %s", line, strings.TrimPrefix(err.Error(), "toml: "))
	}
	return values, err
}

// statement is a table's header or an assignment, with the whole lines that it stands on.
type statement struct {
	table, key Key // a header's key is its table
	header     bool
	start, end int
	valueEnd   int // a comment can follow
}

func statementsOf(text string) (statements []statement) {
	var parser unstable.Parser
	var table Key
	for parser.Reset([]byte(text)); parser.NextExpression(); {
		node := parser.Expression()
		var key Key
		raw := node.Raw
		header := node.Kind != unstable.KeyValue
		for parts := node.Key(); parts.Next(); {
			key = append(key, string(parts.Node().Data))
			if header {
				raw = parts.Node().Raw
			}
		}
		if header {
			table, key = key, nil
		}
		end := int(raw.Offset + raw.Length)
		rest, _, _ := strings.Cut(text[end:], "\n")
		statements = append(statements, statement{table, table.With(key...), header, lineStart(text, int(raw.Offset)), min(end+len(rest)+1, len(text)), end})
	}
	return statements
}

func (k Key) within(outer Key) bool {
	return len(k) >= len(outer) && slices.Equal(k[:len(outer)], outer)
}

func (t tomlSyntax) set(text string, key Key, value any) (string, error) {
	statements, newline := statementsOf(text), lineEnd(text)
	if s, found := assignmentOver(statements, key); found {
		return t.reassign(text, s, key, value)
	}
	// A new key goes after the last one of its table, which dotted keys may have made.
	table := key[:len(key)-1]
	for _, s := range slices.Backward(statements) {
		if s.key.within(table) && table.within(s.table) {
			return endLine(text[:s.end]) + tomlKey(key[len(s.table):]) + " = " + tomlValue(value) + newline + text[s.end:], nil
		}
	}
	if text != "" {
		text = endLine(text) + newline
	}
	return text + "[" + tomlKey(table) + "]" + newline + tomlKey(key[len(table):]) + " = " + tomlValue(value) + newline, nil
}

// assignmentOver finds the assignment to key, or to an inline table that it lies in.
func assignmentOver(statements []statement, key Key) (statement, bool) {
	for _, s := range statements {
		if !s.header && key.within(s.key) {
			return s, true
		}
	}
	return statement{}, false
}

// reassign writes an assignment anew, with value at key. A nil value takes the key out.
func (t tomlSyntax) reassign(text string, s statement, key Key, value any) (string, error) {
	values, _ := t.decode(text)
	parent := values
	for i, name := range key[:len(key)-1] {
		if parent[name] == nil {
			parent[name] = map[string]any{}
		}
		var isTable bool
		parent, isTable = parent[name].(map[string]any)
		if !isTable {
			return "", fmt.Errorf("%s is not a table", key[:i+1])
		}
	}
	parent[key[len(key)-1]] = value
	if value == nil {
		delete(parent, key[len(key)-1])
	}
	return text[:s.start] + indentAt(text, s.start) + tomlKey(s.key[len(s.table):]) + " = " + tomlValue(lookUp(values, s.key)) + text[s.valueEnd:], nil
}

// tomlValue writes strings in double quotes, as Codex does and the library does not.
func tomlValue(value any) string {
	var parts []string
	switch value := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, tomlKey(Key{name})+" = "+tomlValue(value[name]))
		}
		return "{ " + strings.Join(parts, ", ") + " }"
	case []any:
		for _, item := range value {
			parts = append(parts, tomlValue(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return strings.ReplaceAll(style{}.encode(value, ""), "\x7f", `\u007f`) // all else reads the same as in JSON
}

func tomlKey(key Key) string {
	parts := slices.Clone(key)
	for i, part := range parts {
		if strings.Trim(strings.ToLower(part), "abcdefghijklmnopqrstuvwxyz0123456789_-") != "" || part == "" {
			parts[i] = tomlValue(part)
		}
	}
	return strings.Join(parts, ".")
}

func (t tomlSyntax) remove(text string, key Key) string {
	if s, found := assignmentOver(statementsOf(text), key); found && len(s.key) < len(key) {
		text, _ = t.reassign(text, s, key, nil) // the key exists, so only tables lead to it
		return text
	}
	for _, s := range slices.Backward(statementsOf(text)) {
		if !s.key.within(key) {
			continue
		}
		before := text[:s.start]
		if s.header && s.start > 0 && strings.TrimSpace(before[lineStart(before, s.start-1):]) == "" {
			before = before[:lineStart(before, s.start-1)]
		}
		text = before + text[s.end:]
	}
	return text
}
