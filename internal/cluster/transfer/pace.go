package transfer

import "time"

const (
	// The bounds of the pieces of one request.
	leastBytes, mostBytes = 16 << 10, 1 << 20
	// Other messages wait about this long behind pieces.
	roundTime = 500 * time.Millisecond
)

// A pace is how many bytes may be on their way, which follows the speed of the link.
type pace struct{ bytes, most int }

// newPace allows at most so many requests at once.
func newPace(requests int) pace { return pace{leastBytes * 2, requests * mostBytes} }

// piece is the size for the next request.
func (p *pace) piece() int { return min(p.bytes, mostBytes) }

// moved is told of each answered request.
func (p *pace) moved(bytes int, took time.Duration) {
	switch {
	case took > 2*roundTime:
		p.bytes = max(p.bytes/2, leastBytes)
	case took < roundTime && bytes >= p.piece()/2:
		p.bytes = min(p.bytes*2, p.most)
	}
}
