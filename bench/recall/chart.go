package main

import (
	"fmt"
	"math"
	"strings"

	"taskd/internal/format/cause"
)

// The chart's frame, in pixels, and the characters at its sides.
const (
	left, right, top, bottom = 56, 660, 40, 320
	fewest, most             = 400, 32000
)

// A curve is one view, under each of some limits.
type curve struct {
	view, colour string
	limits       []int
}

var curves = []curve{
	{"tail", "#767676", []int{500, 1000, 2000, 4000, 8000, 16000, 32000}},
	{"auto", "#0969da", []int{500, 1000, 2000, 4000, 8000, 16000, 32000}},
	{"brief", "#bc4c00", []int{500, 1000, 2000, 32000}},
}

func atChars(chars float64) float64 {
	return left + (right-left)*math.Log(chars/fewest)/math.Log(most/fewest)
}

func atRecall(percent float64) float64 { return bottom - (bottom-top)*percent/100 }

// drawChart plots the mean recall over all logs against the mean length of a view.
func drawChart(path string, sets []*set, models []*cause.Model) error {
	all := &set{}
	for _, s := range sets {
		if !s.wrapped {
			all.runs = append(all.runs, s.runs...)
		}
	}
	var svg strings.Builder
	label := func(x, y float64, anchor, colour, text string) {
		fmt.Fprintf(&svg, `<text x="%.0f" y="%.0f" text-anchor="%s" fill="%s">%s</text>`+"\n", x, y, anchor, colour, text)
	}
	svg.WriteString(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 700 370" font-family="sans-serif" font-size="13">` + "\n" + `<rect width="700" height="370" fill="#fff"/>` + "\n")
	label(left, 22, "start", "#222", fmt.Sprintf("Share of the cause that is shown, in %d failed runs. A large dot is the default limit.", len(all.runs)))
	label((left+right)/2, 360, "middle", "#222", "mean characters in the answer")
	for percent := 0.0; percent <= 100; percent += 20 {
		fmt.Fprintf(&svg, `<path d="M%d %.0fH%d" stroke="#ddd"/>`+"\n", left, atRecall(percent), right)
		label(left-8, atRecall(percent)+4, "end", "#555", fmt.Sprintf("%.0f%%", percent))
	}
	for chars := 500; chars <= most; chars *= 2 {
		label(atChars(float64(chars)), bottom+18, "middle", "#555", fmt.Sprint(chars))
	}
	for _, c := range curves {
		var points string
		for _, limit := range c.limits {
			total, err := trial{c.view, limit, true}.score(all, models)
			if err != nil {
				return err
			}
			x, y, radius := atChars(max(total.mean, fewest)), atRecall(total.recall), 3
			points += fmt.Sprintf("%.0f,%.0f ", x, y)
			if limit == most {
				radius = 6
				label(x, y+map[bool]float64{true: -12, false: 22}[c.view == "brief"], "middle", c.colour, c.view)
			}
			fmt.Fprintf(&svg, `<circle cx="%.0f" cy="%.0f" r="%d" fill="%s"/>`+"\n", x, y, radius, c.colour)
		}
		fmt.Fprintf(&svg, `<polyline points="%s" fill="none" stroke="%s" stroke-width="2"/>`+"\n", strings.TrimSpace(points), c.colour)
	}
	return writeFile(path, svg.String()+"</svg>\n")
}
