package task

import (
	"bytes"
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"syscall"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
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
	if data[0] == '"' && bytes.IndexByte(data, '\\') < 0 && utf8.Valid(data) {
		*t = Text(data[1 : len(data)-1]) // an environment has dozens, and a decoder for each is slow
		return nil
	}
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

// Size is a number of bytes.
type Size int64

// ParseSize reads the named option as a size of at least low.
func ParseSize(option, text string, low int64) (Size, error) {
	n, err := humanize.ParseBytes(text)
	// The parser drops commas, which would make 1,5GiB fifteen.
	if err != nil || n < uint64(low) || n > math.MaxInt64/2 || strings.Contains(text, ",") {
		return 0, Errorf(Invalid, `%s must be a size of at least %v, such as "500MB" or "1.5GiB", got %q`, option, Size(low), text)
	}
	return Size(n), nil
}

// String is exact: it uses the largest unit that divides the size.
func (s Size) String() string {
	for _, unit := range []struct {
		name  string
		bytes Size
	}{{"GiB", 1 << 30}, {"GB", 1e9}, {"MiB", 1 << 20}, {"MB", 1e6}, {"KiB", 1 << 10}} {
		if s > 0 && s%unit.bytes == 0 {
			return strconv.FormatInt(int64(s/unit.bytes), 10) + unit.name
		}
	}
	return strconv.FormatInt(int64(s), 10) + "B"
}

// Ref names a task: its id, its name, or "last".
type Ref string

// Last is the newest task.
const Last Ref = "last"

// NoBaseline stands for none where a baseline is named.
const NoBaseline Ref = "none"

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
