package cause

import (
	"encoding/binary"
	"math"

	"taskd/internal/format/text"
)

const hashFactor = 0x9e3779b97f4a7c15

func hash(s []byte) uint32 {
	h := uint64(len(s))
	if len(s) < 8 {
		for _, b := range s {
			h = h<<8 | uint64(b)
		}
	} else {
		h = (h ^ binary.LittleEndian.Uint64(s[len(s)-8:])) * hashFactor
	}
	for ; len(s) > 8; s = s[8:] {
		h = (h ^ h>>32 ^ binary.LittleEndian.Uint64(s)) * hashFactor
	}
	return uint32((h ^ h>>32) * hashFactor >> 32)
}

// hashOpening hashes the start of the first word, digits apart.
func hashOpening(message []byte) uint32 {
	var h uint32
	for _, b := range message[:min(len(message), 10)] {
		if b == ' ' {
			break
		}
		if !text.IsDigit(b) {
			h = h*33 + uint32(b)
		}
	}
	return h
}

func mix(a, b uint32) uint32 { return uint32((uint64(a)<<32 | uint64(b)) * hashFactor >> 32) }

// hashMasked hashes the words of a message that have no digit in them, so that
// lines which differ only in numbers, times, versions and ids are equal.
func hashMasked(message []byte) uint32 {
	var all, word uint32
	var masked bool
	for _, b := range message {
		switch {
		case text.IsLetter(b) || b >= 0x80:
			word = word*33 + uint32(b)
		case text.IsDigit(b):
			masked = true
		default:
			if word != 0 && !masked {
				all = mix(all, word)
			}
			word, masked = 0, false
		}
	}
	if word != 0 && !masked {
		all = mix(all, word)
	}
	return all
}

// A tally counts hashes up to 255 in fixed memory. A new hash takes the place of an old one.
type tally []uint32

func newTally(outputSize int64) tally {
	if outputSize < 256<<10 {
		return make(tally, 1<<13)
	}
	return make(tally, 1<<16)
}

func (t tally) slot(hash uint32) (slot *uint32, tag uint32) {
	mixed := uint64(hash) * hashFactor
	return &t[int(mixed>>48)&(len(t)-1)], uint32(mixed>>16) &^ 0xff
}

func (t tally) add(hash uint32) uint8 {
	slot, tag := t.slot(hash)
	count := *slot ^ tag
	if count > math.MaxUint8 {
		count = 0
	}
	count = min(count+1, math.MaxUint8)
	*slot = tag | count
	return uint8(count)
}

func (t tally) count(hash uint32) uint8 {
	if slot, tag := t.slot(hash); *slot&^0xff == tag {
		return uint8(*slot)
	}
	return 1
}
