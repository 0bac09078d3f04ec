package server

import (
	"cmp"
	"regexp"

	"taskd/internal/api"
	"taskd/internal/display"
	"taskd/internal/storage"
	"taskd/internal/task"
)

func (s *Server) list(c *call) (any, error) {
	selected, err := c.selector().Compile()
	filter := storage.Filter{Filter: selected, Before: c.integer("before", 0, 1, task.Unbounded)}
	limit := c.integer("limit", api.DefaultListLimit, 1, api.MaxListLimit)
	order := parameter(c, "order", api.OrderNewest, api.ParseOrder)
	if err := cmp.Or(err, c.err); err != nil {
		return nil, err
	}
	list := s.Engine.Status.List
	if order == api.OrderQueue {
		if filter.Before != 0 {
			return nil, task.Errorf(task.Invalid, "before pages through the newest tasks; for more of the queue, raise the limit")
		}
		list = s.Engine.Status.Queue
	}
	page, err := list(c.context(), filter, int(limit))
	return api.Page{Tasks: listOf(page.Tasks), Total: page.Total, Next: task.OrNil(page.Next), Seq: page.Seq}, err
}

func (s *Server) summary(c *call) (any, error) {
	selection := task.Selection{Tasks: task.Convert[task.Ref](c.query["task"]), Selector: c.selector()}
	asked, metric, onlyText := c.budget(), parameter(c, "metric", nil, parseMetric), c.flag("only_text")
	settings, err := s.callersConfig(c)
	if err := cmp.Or(c.err, err); err != nil {
		return nil, err
	}
	limit := int(asked.Or(settings.Budget).MaxChars)
	summary, err := s.Reader.Summary(c.context(), selection, limit)
	answer := api.Summary{Summary: summary, Content: display.Summary(summary, limit)}
	if err == nil && metric != nil {
		var ends int
		if onlyText {
			ends = display.RankingEnds(limit)
		}
		var ranking task.Ranking
		ranking, err = s.Reader.Rank(c.context(), selection, metric, ends)
		answer.Content = display.RankedSummary(summary, ranking, limit)
		if !onlyText {
			answer.Ranking = ranking
		}
	}
	display.LimitCauses(summary.Failures, limit)
	return answer, err
}

func parseMetric(option, text string) (*regexp.Regexp, error) {
	if text == "" {
		return nil, task.Errorf(task.Invalid, "%s is empty; give a regular expression", option)
	}
	return task.ParsePattern(text, false)
}
