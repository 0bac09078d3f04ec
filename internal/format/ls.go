package format

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"taskd/internal/format/text"
)

// longListing matches a line of ls -l, and captures the kind, the fields
// between the count of links and the size, the size and the name.
func longListing() *regexp.Regexp {
	const (
		mode  = `^ *(?:[\d.,]+[KMGT]? +){0,2}([-dlbcps])(?:[-r][-w][-xsStT]){3}[.+@]? +\d+ +`
		size  = `((?:\S+ +){0,5}?)(\d+, +\d+|\d[\d.,]*[BkKMGTPE]?) +`
		month = `\pL[\pL.]*`
		named = `(?:` + month + ` +\d\d?|\d\d?\.? +` + month + `|\d\d?月 +\d\d?) +(?:\d\d?:\d\d(?::\d\d \d{4})?|\d{4})`
		iso   = `(?:\d{4}-)?\d\d-\d\d(?: \d\d:\d\d(?::[\d.]+ [-+]\d{4})?| )`
	)
	return regexp.MustCompile(mode + size + `(?:` + named + `|` + iso + `) (.+)`)
}

// hasPermissions is a quick test for the lines that longListing may match.
func hasPermissions(line []byte) bool {
	mode := bytes.TrimLeft(line, " 0123456789.,KMGT")
	return len(mode) > 10 && bytes.IndexByte([]byte("-dlbcps"), mode[0]) >= 0 &&
		len(bytes.Trim(mode[1:10], "-rwxsStT")) == 0 && bytes.IndexByte([]byte(" .+@"), mode[10]) >= 0
}

func isTotal(line []byte) bool {
	return text.StartsLike(line, "total 0") && bytes.Count(line, []byte(" ")) == 1
}

func isListing(s sample) bool {
	return s.opensWith(5, hasPermissions) && s.mostly(func(line []byte) bool {
		return hasPermissions(line) || isTotal(line) || bytes.HasSuffix(line, []byte(":"))
	})
}

// ls gives the first entries of a long listing, each as its kind, size and name.
func ls(src Source, opt Options) (View, error) {
	var entries rowList
	var total int64 // a line of block counts, which the next row accounts for
	pattern := longListing()
	lines := text.NewReader(src, opt.Cursor)
	for full, opensFolder := false, true; (!full || seeksStrays(lines, opt)) && lines.Next(); opensFolder = len(lines.Text) == 0 {
		isHeading := opensFolder && bytes.HasSuffix(lines.Text, []byte(":"))
		if !hasPermissions(lines.Text) && !isTotal(lines.Text) && !isHeading {
			entries.strays.addLine(lines, opt.MaxChars)
		}
		full = entries.items >= opt.Condense.Ls.Max || entries.chars > opt.MaxChars
		if full {
			continue
		}
		if isTotal(lines.Text) && total == 0 {
			if !entries.absorb(lines.Number) {
				total = lines.Number
			}
			continue
		}
		content := text.Clip(lines.Text)
		fields := pattern.FindStringSubmatch(content)
		// A space before the name may belong to the date, as it does in Estonian.
		if fields != nil && fields[4][0] != ' ' && isSurelySize(fields[3], strings.Fields(fields[2])) {
			content = kindIcon(fields[1]) + " " + shortSize(fields[3]) + " " + fields[4]
			entries.items++
		}
		entries.add(content, lines.Number)
		if total > 0 && total == lines.Number-1 {
			entries.rows[len(entries.rows)-1].first = total
		}
		total = 0
	}
	return entries.view(lines, opt)
}

// isSurelySize is false where an earlier field may be the size instead, and this
// one a part of a date in a layout that longListing does not know.
func isSurelySize(field string, earlier []string) bool {
	const ownerAndGroup = 2
	n, err := strconv.Atoi(strings.TrimRight(field, ".,"))
	inDate := err == nil && (n >= 1 && n <= 31 || n >= 1900 && n <= 2600) // the Thai year is 543 ahead
	for i, other := range earlier {
		if text.IsDigit(other[0]) && (inDate || i >= ownerAndGroup) {
			return false
		}
	}
	return true
}

func kindIcon(kind string) string {
	switch kind {
	case "-":
		return "📄"
	case "d":
		return "📁"
	case "l":
		return "🔗"
	}
	return "🔌"
}

// shortSize writes a count of bytes in at most four digits. Other sizes stay as they are.
func shortSize(field string) string {
	n, err := strconv.ParseUint(field, 10, 64)
	if err != nil {
		return field
	}
	if n < 1024 {
		return field + "B"
	}
	size, units := float64(n)/1024, "KMGTPE"
	for size >= 1023.5 {
		size, units = size/1024, units[1:]
	}
	if size < 9.95 {
		return fmt.Sprintf("%.1f%c", size, units[0])
	}
	return fmt.Sprintf("%.0f%c", size, units[0])
}
