package settings

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
)

const blanks = " \t\r\n"

// jsonSyntax is JSON that may have comments and trailing commas.
type jsonSyntax struct{}

// parseJSON returns the text too, since it adds an object to a file that holds no value.
func parseJSON(text string) (hujson.Value, string, error) {
	root, err := hujson.Parse([]byte(text + "\n")) // it wants a last comment to end its line
	if err == nil {
		return root, text, nil
	}
	filled := endLine(text) + "{}" + lineEnd(text)
	if root, failed := hujson.Parse([]byte(filled)); failed == nil {
		return root, filled, nil
	}
	return root, text, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
}

func endLine(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + lineEnd(text)
}

func (jsonSyntax) decode(text string) (values map[string]any, err error) {
	root, _, err := parseJSON(text)
	if err != nil {
		return nil, err
	}
	if root.Value.Kind() != '{' {
		return nil, errors.New("it holds no JSON object")
	}
	root.Standardize()
	return values, json.Unmarshal(root.Pack(), &values)
}

// item is a member of an object or an element of an array.
type item struct {
	name  string
	start int
	value *hujson.Value
}

// comma is the offset of the comma after the item, or -1.
func (i item) comma(text string) int {
	if at := i.value.EndOffset + len(i.value.AfterExtra); text[at] == ',' {
		return at
	}
	return -1
}

func itemsOf(container *hujson.Value) (items []item) {
	switch c := container.Value.(type) {
	case *hujson.Object:
		for i, member := range c.Members {
			items = append(items, item{member.Name.Value.(hujson.Literal).String(), member.Name.StartOffset, &c.Members[i].Value})
		}
	case *hujson.Array:
		for i := range c.Elements {
			items = append(items, item{strconv.Itoa(i), c.Elements[i].StartOffset, &c.Elements[i]})
		}
	}
	return items
}

// descend follows key as far as it exists. Of two members with one name, the last counts.
func descend(value *hujson.Value, key Key) (found *hujson.Value, missing Key) {
	if len(key) > 0 {
		for _, item := range slices.Backward(itemsOf(value)) {
			if item.name == key[0] {
				return descend(item.value, key[1:])
			}
		}
	}
	return value, key
}

// NamesInOrder is Names for a JSON file, in the order in which they are written.
func (f *File) NamesInOrder(key Key) (names []string) {
	if len(f.Names(key)) == 0 {
		return nil
	}
	root, _, _ := parseJSON(f.text) // it has values, so it parses
	object, _ := descend(&root, key)
	for _, item := range itemsOf(object) {
		if !slices.Contains(names, item.name) {
			names = append(names, item.name)
		}
	}
	return names
}

func (jsonSyntax) set(text string, key Key, value any) (string, error) {
	root, text, _ := parseJSON(text)
	found, missing := descend(&root, key)
	style := styleOf(text)
	if kind := found.Value.Kind(); len(missing) == 0 || kind == 'n' {
		return text[:found.StartOffset] + style.encode(nest(missing, value), indentAt(text, found.StartOffset)) + text[found.EndOffset:], nil
	} else if isIndex(missing[0]) && kind != '[' {
		return "", fmt.Errorf("%s is not a list", key[:len(key)-len(missing)])
	} else if !isIndex(missing[0]) && kind != '{' {
		return "", fmt.Errorf("%s is not an object", key[:len(key)-len(missing)])
	}
	return style.add(text, found, missing[0], nest(missing[1:], value)), nil
}

func isIndex(name string) bool { return strings.Trim(name, "0123456789") == "" }

// nest puts value below key.
func nest(key Key, value any) any {
	for _, name := range slices.Backward(key) {
		if isIndex(name) {
			value = []any{value}
		} else {
			value = map[string]any{name: value}
		}
	}
	return value
}

// style is how a file lays its lines out. The zero value writes on one line.
type style struct{ lineEnd, unit string }

func styleOf(text string) style {
	for line := range strings.Lines(text) {
		if indent := indentAt(line, 0); indent != "" && strings.HasPrefix(line[len(indent):], `"`) {
			return style{lineEnd(text), indent}
		}
	}
	return style{lineEnd(text), "  "}
}

func indentAt(text string, offset int) string {
	line := text[lineStart(text, offset):]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func (s style) encode(value any, indent string) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(indent, s.unit)
	_ = encoder.Encode(value) // Set has encoded it before
	return strings.ReplaceAll(strings.TrimSuffix(text.String(), "\n"), "\n", s.lineEnd)
}

// add puts an item last in a container, after any comments there.
func (s style) add(text string, container *hujson.Value, name string, value any) string {
	items, closer := itemsOf(container), container.EndOffset-1
	at := len(strings.TrimRight(text[:closer], blanks))
	outer := indentAt(text, container.StartOffset)
	indent, rest := outer+s.unit, text[at:]
	lead := s.lineEnd + indent
	if oneLine := !strings.Contains(text[container.StartOffset:closer], "\n"); oneLine && len(items) > 0 {
		s, indent, lead = style{}, "", " "
	} else if oneLine {
		rest = s.lineEnd + outer + text[closer:]
	}
	if container.Value.Kind() == '{' {
		lead += s.encode(name, "") + ": "
	}
	added := lead + s.encode(value, indent)
	if len(items) == 0 {
		return text[:at] + added + rest
	}
	last := items[len(items)-1]
	if last.comma(text) >= 0 {
		return text[:at] + added + "," + rest
	}
	return text[:last.value.EndOffset] + "," + text[last.value.EndOffset:at] + added + rest
}

func (j jsonSyntax) remove(text string, key Key) string {
	root, text, _ := parseJSON(text)
	parent := key[:len(key)-1]
	container, _ := descend(&root, parent)
	value, _ := descend(&root, key)
	items := itemsOf(container)
	i := slices.IndexFunc(items, func(item item) bool { return item.value == value })

	from, to := len(strings.TrimRight(text[:items[i].start], blanks)), max(value.EndOffset, items[i].comma(text)+1)
	if rest := strings.TrimLeft(text[to:], " \t\r"); strings.Contains(text[from:items[i].start], "\n") && rest[0] != '\n' {
		from = items[i].start // or what follows could become part of a comment
	}
	if len(items) == 1 && strings.Trim(text[container.StartOffset+1:from]+text[to:container.EndOffset-1], blanks) == "" {
		if len(parent) > 0 {
			return j.remove(text, parent)
		}
		from, to = container.StartOffset+1, container.EndOffset-1
	}
	if i > 0 && items[i].comma(text) < 0 {
		comma := items[i-1].comma(text)
		return text[:comma] + text[comma+1:from] + text[to:]
	}
	return text[:from] + text[to:]
}
