package cause

// markTracebacks gives each line of a traceback its part, whatever words it
// holds: source lines go with their frames, and the line after the last is the exception.
func (l *Log) markTracebacks() {
	var title *entry
	for i := range l.entries {
		switch e := &l.entries[i]; {
		case e.has(opensTraceback):
			title = e
		case title == nil:
		case !l.joined(i) || e.role >= roleExit:
			title = nil
		case e.role == roleBlank:
		case e.indent > title.indent:
			if above := &l.entries[i-1]; above != title && e.place == 0 {
				e.traits |= above.traits & inLibrary
			}
			e.role, e.grade = roleFrame, 0
		default:
			if l.entries[i-1].role == roleFrame {
				e.role, e.grade, e.traits = roleCause, max(e.grade, gradeCrash), e.traits|endsTraceback
			}
			title = nil
		}
	}
}
