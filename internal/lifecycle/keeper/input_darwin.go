package keeper

import "golang.org/x/sys/unix"

const getTerminalMode = unix.TIOCGETA

// longestLine is what a terminal in line mode holds before the end of a line.
const longestLine = 1023
