package keeper

import "golang.org/x/sys/unix"

const getTerminalMode = unix.TCGETS
