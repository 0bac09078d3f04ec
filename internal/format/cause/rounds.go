package cause

// shortestRound is how many lines a round has at least, if only its first line tells it.
const shortestRound = 5

// LatestRound returns where the latest round of a watcher starts, or 0. Only
// while the command still ran does a cleared screen open one, or a line like the first.
func (l *Log) LatestRound(running bool) (offset int64) {
	if l.OfService {
		return 0
	}
	var first *entry
	var repeats, repeated, cleared int64
	for i := range l.entries {
		switch e := &l.entries[i]; {
		case e.has(opensRound) && !e.has(quotesCode):
			offset = e.offset
		case !running:
		case e.has(clearsScreen):
			cleared = e.offset
		case e.role == roleBlank:
		case first == nil:
			first = e
		case e.shape == first.shape && e.role != roleRoutine && !e.isError():
			repeats, repeated = repeats+1, e.offset
		}
	}
	if offset == 0 && cleared == 0 && repeats*shortestRound <= l.Lines && l.ToolLines > 0 {
		return repeated
	}
	return max(offset, cleared)
}
