package reading

import (
	"context"
	"regexp"

	"taskd/internal/format"
	"taskd/internal/storage"
	"taskd/internal/task"
)

// SearchBatch searches each task of the batch that member belongs to, with each retry in
// place of what it replaced. The tasks share the limits.
func (rd *Reader) SearchBatch(ctx context.Context, member *storage.Record, resolve Resolve, pattern *regexp.Regexp, around int) (format.SearchResult, *task.BatchSearch, error) {
	options := resolve(member.Budget)
	gathered := newBatchMatches(options.MaxChars, options.MaxLines, around)
	rd = rd.forManyTasks()
	err := rd.Store.EachStartedOfBatch(member.Batch, func(r *storage.Record) error {
		if gathered.full() {
			options.MaxChars = 1 // only the count is needed
		}
		found, err := rd.searchMember(ctx, r, options, pattern, around)
		if err != nil {
			return err
		}
		if hasStarted(r) {
			gathered.add(r.ID, r.Params, found)
		}
		return ctx.Err()
	})
	found, batch := gathered.result()
	return found, batch, err
}

// searchMember brings r up to date. An output that is out of reach counts as unsearched.
func (rd *Reader) searchMember(ctx context.Context, r *storage.Record, options format.Options, pattern *regexp.Regexp, around int) (format.SearchResult, error) {
	if r.Elsewhere() {
		a, err := rd.ask(ctx, r, Question{Search: &options, Pattern: pattern.String(), Around: around})
		if asMissing(err) != nil {
			return format.SearchResult{Unsearched: max(r.Output.V.Bytes, 1)}, nil
		}
		return a.Found, err
	}
	in, err := rd.open(ctx, *r, options.Lines.First > 1)
	if err != nil {
		return format.SearchResult{}, err
	}
	defer in.file.Close()
	*r = in.record
	return search(in, options, pattern, around)
}
