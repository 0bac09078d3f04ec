package cluster_test

import (
	"fmt"
	"testing"
	"time"

	"taskd/internal/task"
	"taskd/internal/testkit"
)

// sleepThrough has so many results wait at the hub for an owner whose daemon is down.
func sleepThrough(s *site, laptop, box *machine, count int) {
	box.cutOff()
	laptop.Ctl("submit", "--on", "gpu", "--each", fmt.Sprint("n=1..", count), "-c", "yes 0123456 | head -c 32768")
	testkit.Eventually(s.t, "the hub has the offers", func() bool { return holds(s.store(), fmt.Sprintf(`"id":%d,`, count)) })
	laptop.Ctl("shutdown")
	box.link.heal()
	testkit.Eventually(s.t, "the hub has the results", func() bool {
		return box.Info().Tasks[task.Succeeded] == int64(count) && box.machines().Machines[0].Running == 0
	})
}

func TestResultsArriveOneByOneAndSurviveAReconnect(t *testing.T) {
	testkit.Slow(t)
	const count = 40
	s, laptop, box := trio(t)
	sleepThrough(s, laptop, box, count)
	_, began := laptop.link.counts()
	laptop.link.slow(4_000_000)
	arrived := func() int { return int(laptop.Info().Tasks[task.Succeeded]) }
	testkit.Eventually(t, "half have arrived", func() bool { return arrived() >= count/2 })
	laptop.cutOff()
	before := arrived()
	if before == count {
		t.Fatal("no result arrived before all had")
	}
	_, had := laptop.link.counts()
	laptop.link.slow(0)
	laptop.link.heal()
	laptop.Ctl("wait", "--all")
	// The windows that were on their way come again, and nothing else.
	_, has := laptop.link.counts()
	first, rest := had-began, has-had
	t.Logf("%d results took %d bytes, and the other %d took %d", before, first, count-before, rest)
	equal(t, "the rest alone came", rest < first/before*(count-before+8), true)
}

func TestALinkOf256KilobitsHolds(t *testing.T) {
	testkit.Long(t)
	const count = 25
	s, laptop, box := trio(t)
	sleepThrough(s, laptop, box, count)
	dials := func() int {
		ofOwner, _ := laptop.link.counts()
		ofWorker, _ := box.link.counts()
		return ofOwner + ofWorker
	}
	before, began := dials(), time.Now()
	laptop.link.slow(256_000)
	box.link.slow(256_000)
	laptop.Ctl("wait", "--all", "--timeout", "2m")
	t.Logf("%d results in %v", count, time.Since(began))
	laptop.Ctl("run", "--on", "gpu", "-c", "yes 0123456 | head -c 800000")
	equal(t, "the length of a whole output", len(laptop.Ctl("output", "last", "--raw"))+1, 800000)
	equal(t, "connections", dials(), before+1)
}
