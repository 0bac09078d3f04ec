package format

import (
	"io"
	"math"

	"taskd/internal/format/cause"
	"taskd/internal/format/text"
)

// causeChars is the most that Cause quotes.
const causeChars = 1000

// Cause says why the latest attempt of a command failed. The key is equal for
// like failures: numbers, paths and the values in params are masked in it. The
// content quotes the cause as brief does, without a header.
func Cause(src Source, opt Options, params ...string) (key, content string, err error) {
	opt.Failed = true
	log, src, err := readAttempt(src, opt)
	if err != nil || log == nil {
		return "", "", err
	}
	request := opt.request(src)
	request.Room, request.Marker = cause.Room{Chars: causeChars, Lines: math.MaxInt32}, text.Chars(briefMarker(log.All.Last, log.All.Last))
	if opt.MaxChars > 0 {
		request.Room.Chars = min(opt.MaxChars, causeChars)
	}
	quotes, err := log.Brief(request)
	if err != nil || len(quotes) == 0 {
		return log.Key(request, params), "", err
	}
	quoted := LineRange{First: quotes[0].First, Last: quotes[len(quotes)-1].Last}
	return log.Key(request, params), layOutBrief(quotes, quoted, func(int64) string { return "" }).Content, nil
}

// Explain writes, for each line that was judged, the probability that it is a part of the cause, and why.
func Explain(w io.Writer, src Source, opt Options) error {
	log, src, err := readAttempt(src, opt)
	if err != nil || log == nil {
		return err
	}
	return log.Explain(w, opt.request(src))
}

// readAttempt judges the output of the latest attempt, beside the baseline. The log is nil if there is no output.
func readAttempt(src Source, opt Options) (*cause.Log, Source, error) {
	from := min(max(opt.Cursor, opt.AttemptStart, 0), src.Size)
	if src.Removed || from == src.Size {
		return nil, src, nil
	}
	enc, _, err := findEncoding(opt.Encoding)
	if err != nil {
		return nil, src, err
	}
	if src, err = decode(src, enc, 0, math.MaxInt64); err != nil {
		return nil, src, err
	}
	if from, err = src.DecodedOffset(from); err != nil {
		return nil, src, err
	}
	log, err := cause.Read(src, from, cause.Ends{})
	if err == nil && opt.Baseline != nil {
		if baseline, err := decode(opt.Baseline.Source, enc, 0, math.MaxInt64); err == nil {
			log.Compare(baseline)
		}
	}
	return log, src, err
}
