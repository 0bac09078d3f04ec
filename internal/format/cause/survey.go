package cause

// A setting is where one entry stands in its log: the counts that features are made of.
type setting struct {
	*entry
	above, below *entry // the nearest that are not empty; an empty entry if there is none
	report       *report
	step         *stepFacts

	sinceError, untilError int // lines that are not empty
	errorGrade             grade
	errorIndent            uint8
	blanksSince            int // empty lines since the error above
	untilEnd, sinceStart   int // of the step
	untilEcho              int
	errorsBefore           int // in the step
	sameShape, sameCue     int // earlier lines of the step
	copiesBefore           int
	inReport, saidBefore   int // lines of its report above it, and those that say what is wrong
	paragraph              *paragraph
	lastSummary            bool
}

// A paragraph is a run of lines without an empty or a routine one.
type paragraph struct {
	lines int
	grade grade
}

// stepFacts are what is known of one step of a CI job, or of a log that has no steps.
type stepFacts struct {
	state               stepState
	errors, fullReports int
	exited              bool  // the CI service says that a command of it failed
	strict              bool  // warnings make it fail
	grade               grade // of its surest error
}

// failed allows for a later step that only reports on the failure.
func (s *stepFacts) failed() bool { return s.state == stepFailed || s.exited }

type stepState uint8

const (
	stepLater stepState = iota // than the last that failed
	stepEarlier
	stepFailedToo
	stepFailed
)

// far stands for a distance to something that is not there.
const far = 1 << 20

// survey returns the setting of each entry.
func (l *Log) survey() []setting {
	settings, steps := make([]setting, len(l.entries)), l.stepFacts()
	for i := range settings {
		e := &l.entries[i]
		settings[i] = setting{entry: e, report: l.reportOf(e), step: &steps[e.step]}
	}
	l.surveyDown(settings)
	l.surveyUp(settings)
	return settings
}

func (l *Log) stepFacts() []stepFacts {
	steps := make([]stepFacts, l.step+1)
	failed, last := l.failedSteps()
	for i := range steps {
		switch step := int32(i); {
		case len(failed) == 0 || step == last:
			steps[i].state = stepFailed
		case failed[step]:
			steps[i].state = stepFailedToo
		case step < last:
			steps[i].state = stepEarlier
		}
	}
	for i := range l.entries {
		e := &l.entries[i]
		steps[e.step].strict = steps[e.step].strict || e.has(blamesWarnings)
		steps[e.step].exited = steps[e.step].exited || e.role == roleExit
		if e.isError() {
			steps[e.step].errors++
			steps[e.step].grade = max(steps[e.step].grade, e.grade)
		}
	}
	for i := range l.reports {
		if r := &l.reports[i]; r.full() && r.first == 0 && l.entries[r.verdict].grade >= gradeCrash {
			steps[l.entries[r.head].step].fullReports++
		}
	}
	return steps
}

func (l *Log) surveyDown(settings []setting) {
	var now setting
	shapes, copies, cues := newTally(l.src.Size), newTally(l.src.Size), newTally(0)
	for i := range settings {
		s := &settings[i]
		if i == 0 || s.entry.step != settings[i-1].entry.step {
			now = setting{above: &entry{role: roleBlank}, sinceError: far}
		}
		if now.paragraph == nil || s.role == roleBlank || s.role == roleRoutine || !l.joined(i) {
			now.paragraph = &paragraph{}
		}
		if s.report == nil || s.report.head == i {
			now.inReport, now.saidBefore = 0, 0
		}
		now.entry, now.report, now.step = s.entry, s.report, s.step
		if s.role == roleBlank {
			*s = now
			now.blanksSince++
			continue
		}
		step := uint32(s.entry.step)
		now.sameShape, now.copiesBefore = int(shapes.add(mix(s.shape, step)))-1, int(copies.add(mix(s.exact, step)))-1
		now.sameCue = 0
		if s.isError() {
			now.sameCue = int(cues.add(mix(uint32(s.cue), step))) - 1
		}
		*s = now
		now.pass(s.entry)
	}
}

// pass moves a setting on over a line that is not empty.
func (s *setting) pass(e *entry) {
	s.above = e
	s.sinceError++
	s.sinceStart++
	s.inReport++
	s.paragraph.lines++
	if e.isError() {
		s.sinceError, s.blanksSince, s.errorGrade, s.errorIndent = 0, 0, e.grade, e.indent
		s.errorsBefore++
		s.paragraph.grade = max(s.paragraph.grade, e.grade)
	}
	if e.role == roleCause && !e.has(namesTest) || e.has(signed) || e.role == roleDetail && e.grade == gradeValue {
		s.saidBefore++
	}
}

func (l *Log) surveyUp(settings []setting) {
	var below *entry
	var untilError, untilEcho, untilEnd int
	var summarised bool
	for i := len(settings) - 1; i >= 0; i-- {
		s := &settings[i]
		if i == len(settings)-1 || s.entry.step != settings[i+1].entry.step {
			below, untilError, untilEcho, untilEnd, summarised = &entry{role: roleBlank}, far, far, 0, false
		}
		if s.role == roleExit {
			untilEnd = 0
		}
		s.below, s.untilError, s.untilEcho, s.untilEnd = below, untilError, untilEcho, untilEnd
		if s.role == roleBlank {
			continue
		}
		below, untilError, untilEcho, untilEnd = s.entry, untilError+1, untilEcho+1, untilEnd+1
		switch {
		case s.isError():
			untilError = 0
		case s.role == roleEcho || s.role == roleExit:
			untilEcho = 0
		case s.role == roleSummary && !s.has(muted):
			s.lastSummary, summarised = !summarised, true
		}
	}
}
