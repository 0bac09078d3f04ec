package history

import (
	"math/bits"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// isComputed reports whether the source does not spell out the end of a test's name. A number may stand there by chance.
func isComputed(f *Failure, found uint32) bool {
	_, isSubtest := unittestParent(f.Name)
	parts := partsOf(f)
	last := len(parts) - 1
	return isSubtest || found>>last&1 == 0 || !strings.ContainsFunc(parts[last], unicode.IsLetter)
}

// makesCase reports whether a source has the words of a computed name, or else a loop or its numbers in a list.
// Else the case comes from another file, which may have dropped it.
func makesCase(text string, f *Failure) bool {
	parts := partsOf(f)
	name := parts[len(parts)-1]
	if test, isSubtest := unittestParent(f.Name); isSubtest {
		name = f.Name[len(test):]
	}
	words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
	has := func(forms ...string) bool {
		return slices.ContainsFunc(forms, func(form string) bool { return strings.Contains(text, form) })
	}
	if len(words) > 0 || has("range", "for ", "for_", "for(", "forEach") {
		return !slices.ContainsFunc(words, func(word string) bool { return !has(word) })
	}
	numbers := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsDigit(r) })
	return !slices.ContainsFunc(numbers, func(n string) bool { return !has(n+",", n+"]", n+")", n+".", n+`"`, n+"'") })
}

func buildTags(text string) string {
	_, tags, _ := strings.Cut(text, buildLine)
	tags, _, _ = strings.Cut(tags, "\n")
	return tags
}

func partsOf(f *Failure) []string {
	name, _, _ := strings.Cut(strings.TrimPrefix(f.Name, f.Suite+"::"), " (")
	if test, id, found := strings.Cut(name, "["); found && f.Tool == "pytest" {
		return append(strings.FieldsFunc(test, func(r rune) bool { return r == ':' || r == '.' || r == '/' }), strings.TrimSuffix(id, "]"))
	}
	separators := []string{"::", "\n", " > ", "\n", " › ", "\n", "[", "\n", "]", "\n"}
	if !strings.Contains(name, " ") {
		separators = append(separators, "/", "\n", ".", "\n")
	}
	return strings.Split(strings.TrimRight(strings.NewReplacer(separators...).Replace(name), "\n"), "\n")
}

// partsIn has a bit for each part of a test's name that stands in the text as a whole word. Others are computed.
func partsIn(text string, f *Failure) (found uint32) {
	for i, part := range partsOf(f) {
		if i < 32 && part != "" && countWord(text, part, 1) > 0 {
			found |= 1 << i
		}
	}
	return found
}

// mostCopies bounds the search for a word that a file is full of.
const mostCopies = 100

// copiesIn counts the last of some parts of a test's name. In Go no two tests of a file have one name.
func copiesIn(text string, f *Failure, parts uint32) int {
	if f.Tool == "go test" || parts == 0 {
		return 0
	}
	return countWord(text, partsOf(f)[bits.Len32(parts)-1], mostCopies)
}

// declarationOf is a hash of how a test function of Python or Rust is declared. It changes where the
// function stays but is no longer that test, as without #[test] or within another function.
func declarationOf(text, file string, f *Failure) string {
	keyword := map[string]string{".py": "def ", ".rs": "fn "}[path.Ext(file)]
	if keyword == "" {
		return ""
	}
	name := f.Name[:strings.IndexAny(f.Name+" ", "[ ")]
	return hash(declarations(text, keyword+name[strings.LastIndexAny(name, ":.")+1:]+"(")...)
}

// declarations gives, for each place where the words stand, the names of their decorators or attributes, and of the
// blocks around them. Arguments are left out, since a fix may well change those.
func declarations(text, words string) (found []string) {
	for from := 0; len(found) < mostCopies; from += len(words) {
		i := strings.Index(text[from:], words)
		if i < 0 {
			break
		}
		from += i
		above, line := cutLastLine(text[:from])
		names, depth, attached := []string{strings.TrimSpace(line) + words}, indentOf(line), true
		for above != "" && (attached || depth > 0) {
			above, line = cutLastLine(above)
			code := strings.TrimSpace(line)
			isMark := strings.HasPrefix(code, "@") || strings.HasPrefix(code, "#[")
			switch indent := indentOf(line); {
			case code == "" || indent > depth || code[0] == ')' || code[0] == ']':
			case indent < depth || attached && isMark:
				name, _, _ := strings.Cut(code, "(")
				names, depth, attached = append(names, name), indent, attached && indent == depth
			default:
				attached = false
			}
		}
		found = append(found, strings.Join(names, "\n"))
	}
	return found
}

func cutLastLine(text string) (above, line string) {
	i := strings.LastIndexByte(text, '\n')
	return text[:max(i, 0)], text[i+1:]
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// countWord counts a whole word, up to a limit.
func countWord(text, word string, most int) (n int) {
	inWord := func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	for from := 0; n < most; {
		i := strings.Index(text[from:], word)
		if i < 0 {
			break
		}
		before, _ := utf8.DecodeLastRuneInString(text[:from+i])
		after, _ := utf8.DecodeRuneInString(text[from+i+len(word):])
		// A title with spaces ends where its string does.
		if !inWord(before) && !inWord(after) && (after != ' ' || !strings.ContainsRune("'\"`", before)) {
			n++
		}
		from += i + 1
	}
	return n
}
