package exchange

// A worker keeps failing a batch after so many failures in a row: before any of its tasks has passed there, and after.
const (
	failuresAtFirst = 3
	failuresLater   = 8
)

type batchKey struct {
	owner string
	batch int64
}

// batchRecord is how a batch has gone on each worker. It lasts while the stream has a task of it.
type batchRecord struct {
	entries int
	workers map[string]*form
}

// form is how it has gone on one.
type form struct {
	passed   bool
	failures int // since its last pass
	running  int
}

func (b *batchRecord) of(worker string) *form {
	if b.workers[worker] == nil {
		b.workers[worker] = &form{}
	}
	return b.workers[worker]
}

// noteRun takes a claim or an end, given whether the task ran there before it.
func (b *batchRecord) noteRun(worker string, ran, runs bool, passed *bool) {
	if b == nil {
		return
	}
	f := b.of(worker)
	if runs && !ran {
		f.running++
	} else if ran && !runs {
		f.running--
	}
	if passed != nil && *passed {
		f.passed, f.failures = true, 0
	} else if passed != nil {
		f.failures++
	}
}

func (b *batchRecord) keepsFailingOn(worker string) bool {
	if b == nil || b.workers[worker] == nil {
		return false
	}
	f := b.workers[worker]
	return f.failures >= failuresLater || !f.passed && f.failures >= failuresAtFirst
}

// goesWellOn counts a worker whose first tasks still run, since a bad one fails many in that time.
func (b *batchRecord) goesWellOn(worker string) bool {
	f := b.workers[worker]
	return f != nil && (f.passed && f.failures < failuresAtFirst || f.running > 0 && f.failures == 0)
}
