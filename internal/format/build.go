package format

import (
	"taskd/internal/format/cause"
	"taskd/internal/format/excerpt"
)

// build spends the whole budget on the lines that are likeliest to say why a command failed.
func build(src Source, opt Options) (View, error) {
	log, err := readLog(src, opt)
	if err != nil {
		return View{}, err
	}
	return buildView(log, src, opt)
}

func readLog(src Source, opt Options) (*cause.Log, error) {
	return cause.Read(src, opt.Cursor, cause.Wanted{Head: opt.Condense.Build.HeadLines, Tail: opt.Condense.Build.TailLines})
}

func buildView(log *cause.Log, src Source, opt Options) (View, error) {
	request := excerpt.Request{Source: src, Log: log, Model: opt.Model, Failed: opt.Failed, Room: excerpt.Room{Chars: opt.budget().chars, Lines: opt.budget().lines}}
	quotes, err := excerpt.Fill(request, opt.Condense.Build.HeadLines, opt.Condense.Build.TailLines, len(gapMarker(log.All.Last, 2*log.All.Last-1)))
	if err != nil {
		return View{}, err
	}
	rows, abridged := make([]row, len(quotes)), log.Redrawn > 0
	for i, q := range quotes {
		rows[i], abridged = row{q.Text, q.First, q.Last}, abridged || q.Abridged
	}
	var out draft
	out.writeRows(rows, log.All)
	view := out.view()
	if len(rows) == 0 || !opt.budget().holds(costOf(view.Content)) { // a file may change between two reads
		return View{}, nil
	}
	view.Name, view.Truncated = viewBuild, abridged || len(view.Gaps) > 0
	return view, nil
}
