// Package trees evaluates and fits sums of small decision trees, whose result is
// a log-odds. It knows nothing of logs.
package trees

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

const (
	depth  = 5
	splits = 1<<depth - 1
	// Levels is how many values a feature can take.
	Levels = 32
	// unit is one of log-odds, in the integers of a tree.
	unit = 1000
)

// A Row holds the features of one example, each below Levels.
type Row [128]uint8

// A tree is complete: node n has the children 2n+1 and 2n+2, and a row goes to
// the second if its feature is above the limit. A node that needs no split has
// a limit that nothing is above.
type tree struct {
	feature, limit [splits + 1]uint8
	value          [2*splits + 2]int16
}

// A Forest adds up its trees.
type Forest []tree

func (t *tree) child(n uint, row *Row) uint {
	n &= splits
	return 2*n + 1 + uint(int(t.limit[n])-int(row[t.feature[n]%uint8(len(row))]))>>63
}

func (t *tree) leaf(row *Row) uint {
	return t.child(t.child(t.child(t.child(t.child(0, row), row), row), row), row) & (2*splits + 1)
}

// Score returns the log-odds of a row.
func (f Forest) Score(row *Row) float32 {
	var sum int
	for i := range f {
		sum += int(f[i].value[f[i].leaf(row)])
	}
	return float32(sum) / unit
}

// Explain adds to each feature's share what its splits did to the score of a row.
func (f Forest) Explain(row *Row, shares []float32) {
	for i := range f {
		t := &f[i]
		for n := uint(0); n < splits; {
			next := t.child(n, row)
			shares[t.feature[n]] += float32(t.value[next]-t.value[n]) / unit
			n = next
		}
	}
}

// Probability turns log-odds into one.
func Probability(score float32) float32 { return float32(1 / (1 + math.Exp(-float64(score)))) }

// String writes a tree to a line: its nodes from the root down, a leaf as its
// value in thousandths and a split as VALUE:FEATURE>LIMIT.
func (f Forest) String() string {
	var out strings.Builder
	for i := range f {
		f[i].write(&out, 0)
		out.WriteByte('\n')
	}
	return out.String()
}

func (t *tree) write(out *strings.Builder, n int) {
	if n > 0 {
		out.WriteByte(' ')
	}
	fmt.Fprint(out, t.value[n])
	if n < splits && t.limit[n] < Levels {
		fmt.Fprintf(out, ":%d>%d", t.feature[n], t.limit[n])
		t.write(out, 2*n+1)
		t.write(out, 2*n+2)
	}
}

// Parse reads what String wrote.
func Parse(text string) (Forest, error) {
	f := make(Forest, strings.Count(text, "\n"))
	for i := range f {
		var line string
		line, text, _ = strings.Cut(text, "\n")
		if rest, err := f[i].read(line, 0); err != nil || rest != "" {
			return nil, fmt.Errorf("tree %d is malformed", i+1)
		}
	}
	return f, nil
}

func (t *tree) read(text string, n int) (rest string, err error) {
	node, rest, _ := strings.Cut(text, " ")
	node, split, splitting := strings.Cut(node, ":")
	value, err := strconv.Atoi(node)
	if err != nil || !splitting || n >= splits {
		t.close(n, int16(value))
		return rest, err
	}
	feature, limit, _ := strings.Cut(split, ">")
	for field, to := range [...]*uint8{&t.feature[n], &t.limit[n]} {
		number, err := strconv.Atoi([...]string{feature, limit}[field])
		if err != nil {
			return "", err
		}
		*to = uint8(number)
	}
	t.value[n] = int16(value)
	if rest, err = t.read(rest, 2*n+1); err != nil {
		return "", err
	}
	return t.read(rest, 2*n+2)
}

// close makes node n a leaf.
func (t *tree) close(n int, value int16) {
	for ; n < splits; n = 2*n + 1 {
		t.value[n], t.limit[n] = value, Levels
	}
	t.value[n] = value
}
