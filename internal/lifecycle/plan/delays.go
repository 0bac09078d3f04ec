package plan

import "time"

const (
	firstRetryDelay = time.Second
	// LastRetryDelay is the longest wait between two attempts.
	LastRetryDelay = 5 * time.Minute

	firstShortagePause = time.Second
	lastShortagePause  = 16 * time.Second
)

// RetryDelay doubles with each failed attempt.
func RetryDelay(failed int) time.Duration {
	return min(firstRetryDelay<<min(failed-1, 16), LastRetryDelay)
}

// A Shortage holds the number of running tasks where it was when the machine had no
// room for one more. No event tells of its end, so it lapses after a pause.
type Shortage struct {
	Of      string
	Running int
	Until   time.Time
	pause   time.Duration
}

// Again returns the shortage that follows s, which may be the zero value. The pause
// doubles while one follows closely on the last.
func (s Shortage) Again(of string, running int, now time.Time) Shortage {
	pause := min(2*s.pause, lastShortagePause)
	if now.Sub(s.Until) > lastShortagePause {
		pause = firstShortagePause
	} else if now.Before(s.Until) {
		pause = s.pause
	}
	return Shortage{Of: of, Running: running, Until: now.Add(pause), pause: pause}
}
