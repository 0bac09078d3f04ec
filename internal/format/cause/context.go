package cause

// placeInContext marks each line by what stands around it. Most lines that look
// like errors are none: passing tests log them, and warnings quote code too.
func (l *Log) placeInContext() {
	l.markTracebacks()
	l.markNeighbours()
	l.markFindings()
	l.markAsides()
	l.applyVerdicts()
	l.markDoneStages()
	l.blameWarnings()
	l.findReports()
}

// joined reports whether entry i directly follows the one before it, in the same step.
func (l *Log) joined(i int) bool {
	return i > 0 && i < len(l.entries) && l.entries[i-1].last()+1 == l.entries[i].number && l.entries[i-1].step == l.entries[i].step
}

// markNeighbours reads the pairs of lines in which the second is the place of the first.
func (l *Log) markNeighbours() {
	for i := 1; i < len(l.entries); i++ {
		above, e := &l.entries[i-1], &l.entries[i]
		switch {
		case !l.joined(i) || e.place == 0 || above.role == roleBlank:
		case e.role == roleDetail && e.has(closes) && above.role <= roleMention && !above.isRemark(): // a linter's message
			above.role, above.grade = roleCause, gradeError
		case e.role == roleFrame && e.indent > above.indent && above.place == 0 && above.role <= roleFrame && namesFunction(above.message):
			library := (above.traits | e.traits) & inLibrary
			above.role, above.grade, above.traits = roleFrame, 0, above.traits|library
			e.traits |= library
		}
	}
}

// markFindings takes a label for a diagnostic where only a place stands above its source, as in ShellCheck's reports.
func (l *Log) markFindings() {
	for i := range l.entries {
		if at := l.placeOfLabel(i); at >= 0 {
			place, source, label := &l.entries[at], &l.entries[at+1], &l.entries[i]
			place.place = place.exact | 1
			source.role, source.grade, source.traits = roleDetail, 0, quotesCode|source.traits&unquotable
			label.role, label.grade = roleCause, gradeSure
		}
	}
}

// placeOfLabel finds the line that opens a paragraph of a place, a line of source and its labels, or returns -1.
func (l *Log) placeOfLabel(label int) int {
	const within = 20 // lines
	source := label
	for l.joined(source) && label-source < within && l.entries[source].has(explains) && l.entries[source].message[0] == '^' {
		source--
	}
	if source == label || !l.joined(source) {
		return -1
	}
	if e := &l.entries[source-1]; e.role > roleMention || e.place == 0 && !endsWithLineNumber(e.message) || l.joined(source-1) && l.entries[source-2].role != roleBlank {
		return -1
	}
	return source - 1
}

// blameWarnings takes warnings for the cause in a step that has no other, or that fails on them.
func (l *Log) blameWarnings() {
	explained, strict := map[int32]bool{}, map[int32]bool{}
	for i := range l.entries {
		switch e := &l.entries[i]; {
		case e.has(blamesWarnings):
			strict[e.step] = true
		case e.isError():
			explained[e.step] = true
		}
	}
	for i := range l.entries {
		if e := &l.entries[i]; (e.role == roleWarning || e.has(inWarning)) && (strict[e.step] || !explained[e.step]) {
			e.traits |= blamed
		}
	}
}

// markAsides marks the body of a warning, and what a test wrote to the console.
func (l *Log) markAsides() {
	var opener *entry
	for i := range l.entries {
		switch e := &l.entries[i]; {
		case opener != nil && l.joined(i) && continuesAside(opener, e):
			if opener.has(opensAside) {
				e.traits |= inAside
			} else {
				e.traits |= inWarning
			}
		case e.role == roleWarning || e.has(opensAside):
			opener = e
		default:
			opener = nil
		}
	}
}

func continuesAside(opener, e *entry) bool {
	switch {
	case !opener.has(opensAside):
		return e.role == roleDetail || e.role != roleBlank && e.role <= roleFrame && e.indent > opener.indent
	case opener.has(opensChapter):
		return e.opening != opener.opening && e.role < roleExit && !e.has(totals|measures)
	case opener.has(opensList):
		return e.role != roleBlank && !e.has(fromTool)
	}
	return e.role == roleBlank || e.indent > opener.indent
}

// applyVerdicts judges the lines below the name of a test by how that test ended.
func (l *Log) applyVerdicts() {
	passed := map[uint32]bool{}
	end := len(l.entries)
	for i := len(l.entries) - 1; i >= 0; i-- {
		e := &l.entries[i]
		switch {
		case e.has(endsTest):
			passed[e.test] = e.role == roleRoutine
		case e.has(opensTest):
			if ok, ended := passed[e.test]; ended {
				l.applyVerdict(i+1, end, ok)
				if !ok {
					e.traits |= inFailed
				}
			}
		case l.joined(i):
			continue
		}
		end = i
	}
}

func (l *Log) applyVerdict(from, to int, passed bool) {
	for i := from; i < to; i++ {
		switch e := &l.entries[i]; {
		case passed && (!e.has(fromTool) || e.has(annotated)): // a crash may come from a test that runs beside it
			e.traits |= cleared
		case !passed && e.has(located):
			e.traits |= inFailed | explains
		case !passed:
			e.traits |= inFailed
		}
	}
}

// markDoneStages marks what the stages of docker build printed that succeeded.
func (l *Log) markDoneStages() {
	var done [256]bool
	for i := len(l.entries) - 1; i >= 0; i-- {
		switch e := &l.entries[i]; {
		case e.stage == 0:
		case e.has(endsStage):
			done[e.stage] = true
		case done[e.stage]:
			e.traits |= inDoneStage
		}
	}
}
