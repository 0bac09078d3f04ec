package cluster

import (
	"taskd/internal/cluster/protocol"
	"taskd/internal/format"
	"taskd/internal/reading"
)

// The functions of this file map a question about output and its answer to the wire and back.

func questionToWire(q reading.Question) protocol.Question {
	return protocol.Question{
		UID: q.UID, Limit: q.Limit, Beyond: q.Beyond, Read: q.Read, Match: q.Match, Cause: q.Cause, Last: q.Last, Pattern: q.Pattern, Around: q.Around,
		Search: mapPointer(q.Search, optionsToWire), View: mapPointer(q.View, optionsToWire),
		NoBaseline: q.NoBaseline, BaselineUID: q.BaselineUID, BaselineName: q.BaselineName, BaselineText: q.BaselineText,
	}
}

func questionFromWire(q protocol.Question) reading.Question {
	return reading.Question{
		UID: q.UID, Limit: q.Limit, Beyond: q.Beyond, Read: q.Read, Match: q.Match, Cause: q.Cause, Last: q.Last, Pattern: q.Pattern, Around: q.Around,
		Search: mapPointer(q.Search, optionsFromWire), View: mapPointer(q.View, optionsFromWire),
		NoBaseline: q.NoBaseline, BaselineUID: q.BaselineUID, BaselineName: q.BaselineName, BaselineText: q.BaselineText,
	}
}

func optionsToWire(o format.Options) protocol.ViewOptions {
	c := o.Condense
	return protocol.ViewOptions{
		View: o.View, MaxChars: o.MaxChars, MaxLines: o.MaxLines, Cursor: o.Cursor, Lines: protocol.LineRange(o.Lines), Encoding: o.Encoding,
		Condense: protocol.Condense{
			Enabled: c.Enabled, GitDiff: protocol.HeadTail(c.GitDiff), Build: protocol.HeadTail(c.Build),
			GitLog: protocol.Capped(c.GitLog), Grep: protocol.Capped(c.Grep), Ls: protocol.Capped(c.Ls),
		},
		History: mapPointer(o.History, func(h format.History) protocol.History {
			changes := mapList(h.Changes, func(c format.Change) protocol.Change { return protocol.Change(c) })
			return protocol.History{Lines: h.Lines, Changes: changes, Previous: h.Previous, NoLongerFailing: h.NoLongerFailing}
		}),
	}
}

func optionsFromWire(o protocol.ViewOptions) format.Options {
	c := o.Condense
	return format.Options{
		View: o.View, MaxChars: o.MaxChars, MaxLines: o.MaxLines, Cursor: o.Cursor, Lines: format.LineRange(o.Lines), Encoding: o.Encoding,
		Condense: format.Condense{
			Enabled: c.Enabled, GitDiff: format.HeadTail(c.GitDiff), Build: format.HeadTail(c.Build),
			GitLog: format.Capped(c.GitLog), Grep: format.Capped(c.Grep), Ls: format.Capped(c.Ls),
		},
		History: mapPointer(o.History, func(h protocol.History) format.History {
			changes := mapList(h.Changes, func(c protocol.Change) format.Change { return format.Change(c) })
			return format.History{Lines: h.Lines, Changes: changes, Previous: h.Previous, NoLongerFailing: h.NoLongerFailing}
		}),
	}
}

func answerToWire(a reading.Answer) protocol.Answer {
	v := a.View
	return protocol.Answer{
		Report: a.Report, Offset: a.Offset, Data: a.Data, Matched: a.Matched, TimeIsUp: a.TimeIsUp, Compared: a.Compared, Baseline: a.Baseline, Key: a.Key,
		Found: protocol.Found(a.Found),
		View: protocol.View{
			Content: v.Content, Truncated: v.Truncated, Name: v.Name, Cursor: v.Cursor, NextLine: v.NextLine, NextCursor: v.NextCursor,
			Previous: v.Previous, NoLongerFailing: v.NoLongerFailing,
			Gaps:     mapList(v.Gaps, func(r format.LineRange) protocol.LineRange { return protocol.LineRange(r) }),
			Failures: mapList(v.Failures, func(f format.Failure) protocol.Failure { return protocol.Failure(f) }),
		},
	}
}

func answerFromWire(a protocol.Answer) reading.Answer {
	v := a.View
	return reading.Answer{
		Report: a.Report, Offset: a.Offset, Data: a.Data, Matched: a.Matched, TimeIsUp: a.TimeIsUp, Compared: a.Compared, Baseline: a.Baseline, Key: a.Key,
		Found: format.SearchResult(a.Found),
		View: format.View{
			Content: v.Content, Truncated: v.Truncated, Name: v.Name, Cursor: v.Cursor, NextLine: v.NextLine, NextCursor: v.NextCursor,
			Previous: v.Previous, NoLongerFailing: v.NoLongerFailing,
			Gaps:     mapList(v.Gaps, func(r protocol.LineRange) format.LineRange { return format.LineRange(r) }),
			Failures: mapList(v.Failures, func(f protocol.Failure) format.Failure { return format.Failure(f) }),
		},
	}
}

func mapPointer[From, To any](from *From, convert func(From) To) *To {
	if from == nil {
		return nil
	}
	return new(convert(*from))
}

// mapList keeps nil and empty apart.
func mapList[From, To any](from []From, convert func(From) To) []To {
	if from == nil {
		return nil
	}
	to := make([]To, len(from))
	for i := range from {
		to[i] = convert(from[i])
	}
	return to
}
