package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// family is a set of rows that share their set-up.
type family struct {
	name    string
	rows    []*row
	measure func(*lab) error
}

// row is one line of the table.
type row struct {
	name, work, against string
	unit                unit
	target              target
}

// result holds a row's samples. Theirs is empty where the target is a fixed amount.
type result struct{ ours, theirs samples }

func (r *row) answersTo(name string) bool {
	return r.name == name || strings.HasPrefix(r.name, name+"/")
}

func (r *row) holds(got result) bool {
	if got.ours == nil {
		return false
	}
	_, holds := r.target.judge(got, r.unit)
	return holds
}

// compared is the median of what figure makes of each round's two samples, and its
// interval in words. Sides that were not taken in pairs are compared by their medians.
func (r result) compared(figure func(ours, theirs float64) float64, show func(float64) string) (median float64, interval string) {
	if len(r.ours) != len(r.theirs) {
		return figure(r.ours.median(), r.theirs.median()), ""
	}
	pairs := make(samples, len(r.ours))
	for i := range pairs {
		pairs[i] = figure(r.ours[i], r.theirs[i])
	}
	if low, high, known := pairs.interval(); known {
		interval = " (" + show(low) + " to " + show(high) + ")"
	}
	return pairs.median(), interval
}

// target judges a result, and words the figure that it judged.
type target struct {
	text  string
	judge func(result, unit) (figure string, holds bool)
}

func ratioAtMost(limit float64) target {
	return target{fmt.Sprintf("≤ %g×", limit), func(r result, _ unit) (string, bool) {
		ratio, interval := r.compared(func(ours, theirs float64) float64 { return ours / theirs }, digits)
		return digits(ratio) + "×" + interval, ratio <= limit
	}}
}

// noTarget is for a row that explains others, such as a floor.
var noTarget = target{judge: ratioAtMost(math.Inf(1)).judge}

func fasterBy(factor float64) target {
	return target{fmt.Sprintf("> %g× faster", factor), func(r result, _ unit) (string, bool) {
		ratio, interval := r.compared(func(ours, theirs float64) float64 { return theirs / ours }, digits)
		return digits(ratio) + "× faster" + interval, ratio > factor
	}}
}

func atMost(limit float64, u unit) target {
	return target{"≤ " + u.show(limit), func(r result, u unit) (string, bool) {
		return u.show(r.ours.median()), r.ours.median() <= limit
	}}
}

func atLeast(limit float64, u unit) target {
	return target{"≥ " + u.show(limit), func(r result, u unit) (string, bool) {
		return u.show(r.ours.median()), r.ours.median() >= limit
	}}
}

func extraAtMost(limit float64, u unit) target {
	return target{"≤ " + u.show(limit) + " more", func(r result, u unit) (string, bool) {
		extra, interval := r.compared(func(ours, theirs float64) float64 { return ours - theirs }, u.show)
		return u.show(extra) + " more" + interval, extra <= limit
	}}
}

// unit lists the scales in which a quantity is shown, smallest first.
type unit []struct {
	size   float64
	suffix string
}

const (
	kib = 1 << 10
	mib = 1 << 20
	gib = 1 << 30
)

var (
	inSeconds      = unit{{1e-3, " ms"}, {1, " s"}}
	inBytes        = unit{{kib, " KiB"}, {mib, " MiB"}}
	inBytesASecond = unit{{1e6, " MB/s"}}
	counted        = unit{{1, ""}}
)

func (u unit) scaleOf(value float64) (size float64, suffix string) {
	for i, scale := range u {
		if i == 0 || math.Abs(value) >= scale.size {
			size, suffix = scale.size, scale.suffix
		}
	}
	return size, suffix
}

func (u unit) show(value float64) string {
	size, suffix := u.scaleOf(value)
	return digits(value/size) + suffix
}

// summary is the median, with the quartiles and the number of samples.
func (u unit) summary(s samples) string {
	switch len(s) {
	case 0:
		return ""
	case 1:
		return u.show(s[0])
	}
	size, _ := u.scaleOf(s.median())
	return fmt.Sprintf("%s (%s–%s, n=%d)", u.show(s.median()), digits(s.quantile(0.25)/size), digits(s.quantile(0.75)/size), len(s))
}

// digits keeps three significant ones, and never writes an exponent.
func digits(value float64) string {
	if math.Abs(value) >= 100 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 3, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

func table(rows []*row, results map[*row]result) string {
	var text strings.Builder
	line := func(cells ...string) { text.WriteString("| " + strings.Join(cells, " | ") + " |\n") }
	line("row", "work", "median (quartiles)", "against", "median (quartiles)", "result (95% interval)", "target", "holds")
	text.WriteString(strings.Repeat("| --- ", 8) + "|\n")
	for _, r := range rows {
		got, figure, verdict := results[r], "", "**not measured**"
		if got.ours != nil {
			var holds bool
			switch figure, holds = r.target.judge(got, r.unit); {
			case r.target.text == "":
				verdict = ""
			case holds:
				verdict = "yes"
			default:
				verdict = "**no**"
			}
		}
		line(r.name, r.work, r.unit.summary(got.ours), r.against, r.unit.summary(got.theirs), figure, r.target.text, verdict)
	}
	return text.String()
}
