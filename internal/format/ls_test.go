package format

import (
	"fmt"
	"strings"
	"testing"
)

func TestLsQuotesADateThatItDoesNotKnow(t *testing.T) {
	listing := input(t, "ls-vietnamese.txt")
	equal(t, render(t, source(listing), options("auto", 9999)).Content, listing)
}

// The layouts are those of the translations of coreutils, and the months one of each shape that glibc has.
func TestLsGivesTheTrueSizeOrTheLineInAnyLocale(t *testing.T) {
	layouts := []string{
		"B  5  2020", "B  5 10:11", "B  5 10.11", "B  5 2020", " 5 B  2020", " 5 B 10:11", " 5 B 10.11", " 5 B 2020", " 5. B  2020", " 5. B 10:11",
		" 5. B 2020 ", " 5. B. 2020.", " 5. B. у 10:11", " 5.\u00a0B  2020", "10:11  5 B", "2020  B  5", "2020 B  5", "2020年B 5日", "B 5日 10:11",
		"2020년 B  5일", "B  5일  10:11", " 5. 3.  2020", " 5. 3. 10:11", "2020-03-05", "2020-03-05 ", "2020-03-05 10:11", "03-05 10:11",
	}
	months := []string{"Mar", "janv.", "mai  ", "Thg 3 ", "Thg 12", " 3月", " 3월", " 3", "12", "3-р сар", "de març", "d’abr.", "มี.ค.", "मार्च", "M.Houney", "ཟླ་༣"}
	const known = "-rw-r--r-- 1 dev dev 90000 Mar  5  2020 report.csv\n"
	for _, layout := range layouts {
		for _, month := range months {
			for fields, size := range map[string]string{"dev dev 90000": "88K", "1000 1000 7": "7B", "dev 100 2020": "2.0K", "dev 1,5M": "1,5M"} {
				line := fmt.Sprintf("-rw-r--r-- 1 %s %s report.csv", fields, strings.Replace(layout, "B", month, 1))
				rows := splitLines(render(t, source(strings.Repeat(known, 4)+line+"\n"), options("ls", 999)).Content)
				if rows[0] != "📄 88K report.csv" || rows[4] != line && rows[4] != "📄 "+size+" report.csv" {
					t.Errorf("%q became %q", line, rows[4])
				}
			}
		}
	}
}
