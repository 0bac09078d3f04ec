package server

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"taskd/internal/task"
)

var update = flag.Bool("update", false, "write the declared options into openapi.json")

func reference(name string) map[string]any {
	return map[string]any{"$ref": "#/components/schemas/" + name}
}

func propertyOf(o task.Option) map[string]any {
	property := map[string]any{"description": o.Description() + "."}
	named := func(schema string) { property["allOf"] = []any{reference(schema)} }
	switch field := o.Field(&task.Spec{}).(type) {
	case **int:
		property["type"], property["minimum"], property["maximum"] = "integer", o.Min, o.Max
	case *task.Text, *task.Duration, *task.Size:
		named(reflect.TypeOf(field).Elem().Name())
	case *time.Time:
		property["type"], property["format"], property["description"] = "string", "date-time", "Start no earlier than this."
	case *[]task.Ref:
		property["type"], property["items"], property["maxItems"] = "array", reference("Ref"), o.Max
	case *[]task.Text:
		property["type"], property["items"], property["maxItems"] = "array", reference("Text"), o.Max
	case *bool:
		property["type"] = "boolean"
	case *string:
		choices := o.Choices
		for _, s := range o.Switches {
			choices = append(choices, s.Name)
		}
		property["type"] = "string"
		if choices != nil {
			property["enum"] = choices
		} else if o.Max > 0 {
			property["maxLength"] = o.Max
		}
	default:
		property["type"], property["minimum"] = "integer", o.Min
		if o.Max > 0 {
			property["maximum"] = o.Max
		}
	}
	return property
}

// withProperty sets a property of a schema. Each has a line of its own.
func withProperty(document, schema, name string, property any) string {
	text, _ := json.Marshal(property)
	line := fmt.Sprintf("          %q: %s", name, text)
	start := strings.Index(document, fmt.Sprintf("\n      %q: {\n", schema))
	start += strings.Index(document[start:], "\"properties\": {\n") + len("\"properties\": {\n")
	end := start + strings.Index(document[start:], "\n        }")
	lines := strings.Split(document[start:end], ",\n")
	if i := slices.IndexFunc(lines, regexp.MustCompile(`^ +"`+name+`":`).MatchString); i >= 0 {
		lines[i] = line
	} else {
		lines = append(lines, line)
	}
	return document[:start] + strings.Join(lines, ",\n") + document[end:]
}

func TestDocumentHasTheDeclaredOptions(t *testing.T) {
	shown := map[string]bool{}
	for field := range reflect.TypeFor[task.Settings]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		shown[name] = true
	}
	want := openAPIDocument
	for _, o := range append(task.Options(), task.ViewOptions()...) {
		want = withProperty(want, "Spec", o.Name, propertyOf(o))
		if shown[o.Name] {
			property := propertyOf(o)
			property["description"] = "As it was submitted."
			want = withProperty(want, "Task", o.Name, property)
		}
	}
	if *update {
		if err := os.WriteFile("openapi.json", []byte(want), 0o600); err != nil {
			t.Fatal(err)
		}
		return
	}
	var got, wanted any
	_, _ = json.Unmarshal([]byte(openAPIDocument), &got), json.Unmarshal([]byte(want), &wanted)
	if got == nil || !reflect.DeepEqual(got, wanted) {
		t.Error("openapi.json is behind task.Options; run `go test ./internal/api/server -run DeclaredOptions -update`")
	}
}
