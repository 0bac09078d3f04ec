package task

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
)

// Option is one declared option of a submit.
type Option struct {
	Name     string // as in JSON
	Help     string // the word in backquotes stands for the value
	Min, Max int64  // of a number; Max also bounds the bytes of a text and the length of a list
	Choices  []string
	Switches []Switch // the values that it can have, each given as a switch of its own
	Agents   bool     // MCP offers it
	NoFlag   bool
	// Field points into the spec: to a string, Text, int, *int, Chars, Lines, Duration,
	// Size, time.Time, bool, []Text or []Ref.
	Field func(*Spec) any

	parse func(option, text string) (string, error) // checks a text, and gives its canonical form
}

// Switch is one value of an option.
type Switch struct{ Name, Help string }

// Flag is the option's name on the command line.
func (o Option) Flag() string { return strings.ReplaceAll(o.Name, "_", "-") }

// IsList reports whether the option can be given several times.
func (o Option) IsList() bool { return reflect.TypeOf(o.Field(&Spec{})).Elem().Kind() == reflect.Slice }

// IsSwitch reports whether the option takes no value.
func (o Option) IsSwitch() bool {
	return reflect.TypeOf(o.Field(&Spec{})).Elem().Kind() == reflect.Bool
}

// Description is the help as a sentence, for where no placeholder is shown.
func (o Option) Description() string {
	before, rest, _ := strings.Cut(o.Help, "`")
	word, after, _ := strings.Cut(rest, "`")
	switch {
	case word == "ID":
		before, word = strings.TrimSuffix(before, "task "), "each of these"
	case word == "N" && !strings.HasPrefix(after, " ("):
		word = "this many"
	case word == "N":
		word = "this"
	case strings.HasSuffix(before, " a ") || strings.HasSuffix(before, " this ") || word == "":
		word = strings.ToLower(word)
	default:
		word = "this " + strings.ToLower(word)
	}
	text := before + word + after
	return strings.ToUpper(text[:1]) + text[1:]
}

// Set reads text into the spec, or adds it to a list. Errors call the option label.
func (o Option) Set(s *Spec, label, text string) (err error) {
	switch field := o.Field(s).(type) {
	case *string:
		*field, err = o.parseText(label, text)
	case *Text:
		text, err = o.parseText(label, text)
		*field = Text(text)
	case *int:
		var n int64
		n, err = ParseInt(label, text, o.Min, o.Max)
		*field = int(n)
	case **int:
		var n int64
		n, err = ParseInt(label, text, o.Min, o.Max)
		*field = new(int(n))
	case *Chars:
		*field, err = ParseChars(label, text)
	case *Lines:
		*field, err = ParseLines(label, text)
	case *Duration:
		*field, err = ParseDuration(label, text)
		if err == nil && int64(*field) < o.Min {
			err = Errorf(Invalid, "%s must be longer than %s; leave it out for no limit", label, text)
		}
	case *Size:
		*field, err = ParseSize(label, text, o.Min)
	case *time.Time:
		*field, err = ParseTime(label, text, time.Now())
	case *[]Ref:
		*field = append(*field, Ref(text))
	case *[]Text:
		text, err = o.parseText(label, text)
		*field = append(*field, Text(text))
	case *bool:
		*field = text == "true"
	default:
		panic(fmt.Sprintf("the option %s has a field of type %T", o.Name, field))
	}
	return err
}

func (o Option) parseText(label, text string) (string, error) {
	switch {
	case o.parse != nil:
		return o.parse(label, text)
	case o.Switches != nil && !slices.ContainsFunc(o.Switches, func(s Switch) bool { return s.Name == text }):
		names := make([]string, len(o.Switches))
		for i, s := range o.Switches {
			names[i] = fmt.Sprintf("%q", s.Name)
		}
		return "", Errorf(Invalid, "%s must be %s, got %q", label, strings.Join(names, " or "), text)
	case o.Max > 0 && int64(len(text)) > o.Max:
		return "", Errorf(TooLarge, "%s has %d bytes; the limit is %d", label, len(text), o.Max)
	}
	return text, nil
}

// Value is the option as Set would read it, and empty where it is not set.
func (o Option) Value(s *Spec) string {
	value := reflect.ValueOf(o.Field(s)).Elem()
	if value.IsZero() {
		return ""
	}
	return fmt.Sprint(reflect.Indirect(value).Interface())
}

// check holds a value that arrived as JSON to the rules of Set. Whether a list's
// tasks exist and a time is still ahead shows only when the task is stored.
func (o Option) check(s *Spec) error {
	switch field := o.Field(s).(type) {
	case *[]Ref, *time.Time:
		return nil
	case *[]Text:
		for _, text := range *field {
			if _, err := o.parseText(o.Name, string(text)); err != nil {
				return err
			}
		}
		return nil
	}
	if text := o.Value(s); text != "" {
		return o.Set(s, o.Name, text)
	}
	return nil
}
