package proc

// releaseProgram has nothing to do: macOS does not count a program's file as its memory.
func releaseProgram() {}
