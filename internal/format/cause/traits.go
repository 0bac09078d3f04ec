package cause

// role is the part that a line plays in a log. Where the cues of a line
// disagree, the later role of this list wins.
type role uint8

const (
	rolePlain   role = iota
	roleBlank        // no text
	roleDetail       // explains the failure above it: a value, a source line, a diff
	roleMention      // has a word of trouble in it
	roleFrame        // of a stack trace
	roleWarning
	roleCause   // opens the report of a failure
	roleSummary // counts failures
	roleEcho    // a wrapper repeats that something above it failed
	roleAdvice  // says the same after any failure
	roleRoutine // progress, or a test that passed
	roleExit    // the CI service says that a command failed
	roleStep    // opens a step of a CI job
)

// A grade ranks how surely the words of a line name a failure. Only the order
// matters: what a grade is worth is fitted.
type grade uint8

const (
	gradeMention grade = 2  // a word of trouble
	gradeValue   grade = 4  // an expected or an actual value
	gradeLocated grade = 5  // a position in a file, or a logger's tag
	gradeError   grade = 7  // a phrase that harmless lines have too
	gradeCrash   grade = 9  // an exception or a signal
	gradeSure    grade = 10 // a tool's own verdict
)

// traits are what a line shows besides its role.
type traits uint64

// Traits that cues give.
const (
	fromTool       traits = 1 << iota // only a build tool writes such a line
	countable                         // a number beside the cue makes the line a summary, or harmless
	opensList                         // what follows belongs to it, however it is indented
	opensMessage                      // the next lines say what is wrong
	closes                            // what it reports stands above it
	inLibrary                         // it is about code that is not the project's
	opensAside                        // what follows is what a test wrote to the console
	opensChapter                      // what follows is harmless, up to the next line that starts like it
	opensTest                         // the next word names a test, whose output follows
	endsTest                          // the next word names a test that passed or failed
	namesTest                         // it is the title of a failed test
	endsStage                         // a stage of docker build has succeeded
	marksEach                         // the cue stands before each line of one message
	namesStep                         // says which command a step runs
	opensTraceback                    // its frames follow, and then its exception
	logged                            // by a program as it runs, and not as its verdict
	blamesWarnings                    // says that warnings made the command fail
	remarks                           // has a place in a file, but only adds to a diagnostic
	suggests                          // opens a way to mend the error above it
	totals                            // counts the tests of a run, or says that it has ended
	countsTests                       // only a test runner writes such totals
	opensFailures                     // the heading of a list of failures
	endsSuite                         // its totals are those of one part of a run
	measures                          // a benchmark's figure, or coverage
	hangs                             // says that a run timed out or is deadlocked
	opensRound                        // of a watcher

	// Traits of the layout.
	located    // starts with a file and a line
	red        // in colour
	rule       // only a row of dashes or the like
	quotesCode // a numbered line of source
	marked     // the line of source that failed
	underlines // points into the line above
	explains   // says what is wrong: a label under the source, or the message of a failed test
	signed     // starts as a line of a diff
	tagged     // a logger marks it as an error
	annotated  // the CI service marks it as an error
	clearsScreen
	unquotable // only a part of it is known

	// Traits of the context.
	endsTraceback
	cleared     // a test that passed wrote it
	inFailed    // a test that failed wrote it
	inAside     // a test wrote it to the console
	inWarning   // it belongs to the warning above it
	inDoneStage // of docker build
	blamed      // a warning in a step that has no error, or that fails on warnings
	inBaseline  // the baseline has such a line
	known       // and it is no count of failures, whose numbers matter
	isMessage   // the first line of a report that says what is wrong
	isValue     // one of the first lines of a report that give a value, or go on with its title or message
	isNearest   // the report's innermost place in the project's own code

	muted = cleared | inAside | inWarning | inDoneStage
)
