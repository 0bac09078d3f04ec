package task

import (
	"encoding/json"
	"strconv"
	"strings"
	"syscall"
	"time"
	"unicode/utf8"

	"golang.org/x/sys/unix"
)

// Text is a string that may hold any bytes, as arguments, paths and variables
// do. In JSON it is a string, or {"base64": "…"} when it is not valid UTF-8.
type Text string

type encodedText struct {
	Base64 []byte `json:"base64"`
}

// MarshalJSON keeps invalid bytes, which a JSON string would replace.
func (t Text) MarshalJSON() ([]byte, error) {
	if utf8.ValidString(string(t)) {
		return json.Marshal(string(t))
	}
	return json.Marshal(encodedText{[]byte(t)})
}

// UnmarshalJSON reads either form.
func (t *Text) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return json.Unmarshal(data, (*string)(t))
	}
	var encoded encodedText
	err := json.Unmarshal(data, &encoded)
	*t = Text(encoded.Base64)
	return err
}

// Convert turns a list of strings into one of Text, or back.
func Convert[To, From ~string](list []From) []To {
	converted := make([]To, len(list))
	for i, s := range list {
		converted[i] = To(s)
	}
	return converted
}

// Duration is written with a unit, as in "30s".
type Duration time.Duration

// ParseDuration reads the value of the named option. Beside Go's units it knows
// whole days.
func ParseDuration(option, text string) (Duration, error) {
	lower := strings.ToLower(strings.TrimSpace(text))
	if days, err := strconv.ParseUint(strings.TrimSuffix(lower, "d"), 10, 32); err == nil && strings.HasSuffix(lower, "d") {
		lower = strconv.FormatUint(days*24, 10) + "h"
	}
	d, err := time.ParseDuration(lower)
	if err != nil || d < 0 {
		return 0, Errorf(Invalid, "%s: %q is not a duration; give a number with a unit, such as 30s, 5m, 2h or 7d", option, text)
	}
	return Duration(d), nil
}

func (d Duration) String() string { return time.Duration(d).String() }

// MarshalText writes the duration with its unit.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads a duration with a unit.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDuration("duration", string(text))
	return err
}

// Ref names a task: its id, its name, or "last".
type Ref string

// Last is the newest task.
const Last Ref = "last"

// RefTo returns the reference to an id.
func RefTo(id int64) Ref { return Ref(strconv.FormatInt(id, 10)) }

// ID returns the id, if the reference is one.
func (r Ref) ID() (int64, bool) {
	id, err := strconv.ParseUint(string(r), 10, 63)
	return int64(id), err == nil
}

// UnmarshalJSON takes a string or a number.
func (r *Ref) UnmarshalJSON(data []byte) error {
	if _, ok := Ref(data).ID(); ok {
		*r = Ref(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(r))
}

const highestSignal = 64

// ParseSignal reads TERM, SIGTERM, term or 15.
func ParseSignal(text string) (syscall.Signal, error) {
	if sig := signalNumber(text); sig > 0 && sig <= highestSignal {
		return sig, nil
	}
	return 0, Errorf(Invalid, "unknown signal %q; give a name such as TERM, INT or HUP, or its number", text)
}

func signalNumber(text string) syscall.Signal {
	bare := strings.TrimPrefix(strings.ToUpper(text), "SIG")
	if n, err := strconv.Atoi(bare); err == nil {
		return syscall.Signal(n)
	}
	return unix.SignalNum("SIG" + bare)
}

// OrNil returns nil for the zero value, which stands for "unknown".
func OrNil[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}
