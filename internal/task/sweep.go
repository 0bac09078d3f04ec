package task

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const maxAxes = 100

// Axis is one name of a sweep, with the values that it takes.
type Axis struct {
	Name   string `json:"name"`
	Values []Text `json:"values"`
}

// ParseValues reads a list joined by commas, in which A..B stands for the integers
// from A to B. Leading zeros set their width.
func ParseValues(option, text string) (values []Text, err error) {
	if strings.TrimSpace(text) == "" {
		return nil, Errorf(Invalid, "%s: the list is empty; give values such as a,b,c or 1..20", option)
	}
	for item := range strings.SplitSeq(text, ",") {
		item = strings.TrimSpace(item)
		from, to, _ := strings.Cut(item, "..")
		first, firstErr := strconv.ParseInt(from, 10, 63)
		last, lastErr := strconv.ParseInt(to, 10, 63)
		switch {
		case item == "":
			return nil, Errorf(Invalid, "%s: %.60q has an empty value; remove the comma that is too many", option, text)
		case firstErr != nil || lastErr != nil:
			if looksLikeRange(item) {
				return nil, Errorf(Invalid, "%s: %.60q is no range of integers, such as 1..20; list other values with commas", option, item)
			}
			values = append(values, Text(item))
		case last < first:
			return nil, Errorf(Invalid, "%s: the range %s is the wrong way round; write %s..%s", option, item, to, from)
		case last-first >= int64(MaxBatch-len(values)):
			return nil, Errorf(TooLarge, "%s: %.60s has more values than the %d that a batch may hold; split it", option, text, MaxBatch)
		default:
			width := 0
			if strings.HasPrefix(from, "0") {
				width = len(from)
			}
			for n := first; n <= last; n++ {
				values = append(values, Text(fmt.Sprintf("%0*d", width, n)))
			}
		}
	}
	return values, nil
}

// looksLikeRange tells 0.1..0.5, 1e-4..1e-2, a..e and 1.. from ../data and main..dev.
func looksLikeRange(item string) bool {
	if len(item) == len("a..e") && variableNameLength(item) == 1 && item[1:3] == ".." && variableNameLength(item[3:]) == 1 {
		return true
	}
	item = strings.ReplaceAll(strings.ToLower(item), "e-", "")
	return strings.Contains(item, "..") && strings.ContainsAny(item, "0123456789") && strings.Trim(item, "0123456789.+- ") == ""
}

// combinations stops counting past MaxBatch.
func combinations(axes []Axis) int {
	n := 1
	for _, axis := range axes {
		n = min(n*len(axis.Values), MaxBatch+1)
	}
	return n
}

// combination returns the one with this number. The last axis varies fastest.
func combination(axes []Axis, number int) Params {
	params := make(Params, len(axes))
	for i, axis := range slices.Backward(axes) {
		params[i] = Param{axis.Name, axis.Values[number%len(axis.Values)]}
		number /= len(axis.Values)
	}
	return params
}

func checkAxis(axis Axis) error {
	if err := CheckVariableName("each", axis.Name); err != nil {
		return err
	}
	if len(axis.Values) == 0 {
		return Errorf(Invalid, "each: the list of %s is empty; give it a value", axis.Name)
	}
	for _, value := range axis.Values {
		if len(axis.Name)+len(value) >= MaxArgBytes || strings.Contains(string(value), "\x00") {
			return CheckArguments("a value of "+axis.Name, Text(axis.Name)+"="+value)
		}
	}
	return nil
}

func (s *Spec) checkSweep() error {
	switch {
	case len(s.Each) == 0:
		return nil
	case len(s.Each) > maxAxes:
		return Errorf(TooLarge, "a sweep has at most %d names, got %d", maxAxes, len(s.Each))
	case len(s.Params) > 0:
		return Errorf(Invalid, "each sets the params of its tasks; give one of the two")
	}
	var sizes []string
	longest, size := make(Params, len(s.Each)), 0
	for i, axis := range s.Each {
		if err := checkAxis(axis); err != nil {
			return err
		}
		if axisNamed(s.Each, axis.Name) < i {
			return Errorf(Invalid, "each: the name %s is given twice; join its values in one list", axis.Name)
		}
		sizes = append(sizes, strconv.Itoa(len(axis.Values)))
		longest[i].Value = slices.MaxFunc(axis.Values, func(a, b Text) int { return len(a) - len(b) })
		size += len(axis.Name) + totalBytes(axis.Values)/len(axis.Values)
	}
	if s.Count() > MaxBatch {
		return Errorf(TooLarge, "the sweep has %s combinations, and a batch holds at most %d tasks; split it", strings.Join(sizes, " x "), MaxBatch)
	}
	for _, command := range append([]Text{s.Command}, s.Commands...) {
		if err := refusePlaceholders(string(command), s.Each); err != nil {
			return err
		}
	}
	if err := s.refuseOptionPlaceholders(); err != nil {
		return err
	}
	templates, err := parseTemplates(s.Argv, s.Each)
	if err != nil {
		return err
	}
	if err := checkFilledSize(templates, longest); err != nil {
		return err
	}
	size += len(s.Command) + totalBytes(s.Commands)/max(len(s.Commands), 1) + totalBytes(fillTemplates(templates, longest))
	if size*s.Count() > maxBatchBytes {
		return Errorf(TooLarge, "the sweep's commands and values may take %d MiB, and the limit is %d; split it", size*s.Count()>>20, maxBatchBytes>>20)
	}
	return nil
}

// refuseOptionPlaceholders keeps all tasks from getting the same text where each was meant to get its own.
func (s *Spec) refuseOptionPlaceholders() error {
	if name := firstPlaceholder(s.Name, s.Each); name != "" {
		return Errorf(Invalid, "name: {%s} is replaced only in the command; the tasks of a sweep share one name, and their params tell them apart", name)
	}
	for _, assignment := range s.Env {
		variable, value, _ := strings.Cut(string(assignment), "=")
		if !slices.Contains(s.EnvNames, variable) {
			continue
		}
		if axisNamed(s.Each, variable) >= 0 {
			return Errorf(Invalid, "%s is set by both --each and --env; give one of the two", variable)
		}
		if name := firstPlaceholder(value, s.Each); name != "" {
			return Errorf(Invalid, "env: {%[1]s} is replaced only in the command; start that with `env %[2]s=…{%[1]s}…`, or sweep %[2]s itself", name, variable)
		}
	}
	return nil
}

func axisNamed(axes []Axis, name string) int {
	return slices.IndexFunc(axes, func(axis Axis) bool { return axis.Name == name })
}

func totalBytes(list []Text) (n int) {
	for _, text := range list {
		n += len(text)
	}
	return n
}
