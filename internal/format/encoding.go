package format

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"taskd/internal/format/text"
)

// mostStoredBytes is the most that one character takes, with the shifts of ISO-2022-JP.
const mostStoredBytes = 8

// CheckEncoding returns the standard name of an encoding, such as gbk for GB2312.
// The empty name stays empty.
func CheckEncoding(name string) (canonical string, err error) {
	_, canonical, err = findEncoding(name)
	return canonical, err
}

// findEncoding leaves enc.Encoding nil for output that needs no decoding.
func findEncoding(name string) (enc text.Encoding, canonical string, err error) {
	if name == "" {
		return enc, "", nil
	}
	found, err := htmlindex.Get(name)
	if err != nil || found == encoding.Replacement { // which stands for those that the library cannot read
		return enc, "", fmt.Errorf("there is no encoding %q; use a name such as gbk, big5, shift_jis, euc-kr, windows-1252 or utf-16le", name)
	}
	canonical, err = htmlindex.Name(found)
	if canonical != "utf-8" {
		enc = text.Encoding{Encoding: found, Wide: strings.HasPrefix(canonical, "utf-16")}
	}
	return enc, canonical, err
}

// decode gives src in UTF-8 from an offset on, as text.Source.Decode does.
func decode(src Source, enc text.Encoding, from, enough int64) (Source, error) {
	if enc.Encoding == nil || src.Removed {
		return src, nil
	}
	return src.Decode(enc, from, enough)
}

// decodeLines is decode from the start of a line on.
func decodeLines(src Source, enc text.Encoding, line, enough int64) (Source, error) {
	if enc.Encoding == nil || enc.Wide { // the stored bytes of UTF-16 do not tell where a line starts
		return decode(src, enc, 0, math.MaxInt64)
	}
	start, err := src.LineStart(line)
	if err != nil {
		return src, err
	}
	return decode(src, enc, start.Offset, enough)
}

// decodeFor decodes as much of src as a view of that kind reads.
func decodeFor(k kind, src Source, enc text.Encoding, opt Options) (Source, error) {
	page := int64(opt.MaxChars+1) * utf8.UTFMax
	switch {
	case k.name == viewLines:
		return decodeLines(src, enc, opt.Lines.First, page)
	case k.name == viewHead:
		return decode(src, enc, opt.Cursor, page)
	case k.name == viewTail:
		return decode(src, enc, max(opt.Cursor, startOfLast(src, int64(opt.MaxChars+1)*mostStoredBytes)), math.MaxInt64)
	case enc.Wide:
		return decode(src, enc, 0, math.MaxInt64)
	}
	return decode(src, enc, opt.Cursor, math.MaxInt64)
}

// startOfLast returns where the last n stored bytes start.
func startOfLast(src Source, n int64) int64 {
	start := src.Size - n
	for i := len(src.Gaps) - 1; i >= 0 && src.Gaps[i].End.Offset > start; i-- {
		start -= src.Gaps[i].Size()
	}
	return max(start, 0)
}

// renderDecoded is Render for output in opt.Encoding. Cursors count the stored bytes.
func renderDecoded(k kind, src Source, opt Options) (View, error) {
	enc, _, err := findEncoding(opt.Encoding)
	if err != nil {
		return View{}, err
	}
	if src, err = decodeFor(k, src, enc, opt); err != nil {
		return View{}, err
	}
	asked := opt.Cursor
	if opt, err = opt.decoded(src, enc); err != nil {
		return View{}, err
	}
	view, err := Render(src, opt)
	if err != nil {
		return View{}, err
	}
	cursor, err := src.StoredOffset(view.Cursor)
	view.Cursor = max(cursor, asked)
	if view.NextCursor > 0 {
		view.NextCursor = view.Cursor
	}
	return view, err
}

// decoded returns the options for a source that has been decoded.
func (o Options) decoded(src Source, enc text.Encoding) (_ Options, err error) {
	if o.Baseline != nil {
		baseline := *o.Baseline
		if baseline.Source, err = decode(baseline.Source, enc, 0, math.MaxInt64); err != nil {
			return o, err
		}
		o.Baseline = &baseline
	}
	for _, offset := range []*int64{&o.Cursor, &o.AttemptStart} {
		if *offset, err = src.DecodedOffset(*offset); err != nil {
			return o, err
		}
	}
	o.Encoding = ""
	return o, nil
}
