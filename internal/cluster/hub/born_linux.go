package hub

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// bornAt says when a file was made. It is empty on a file system that does not keep that.
func bornAt(path string) string {
	var stat unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, path, 0, unix.STATX_BTIME, &stat) != nil || stat.Mask&unix.STATX_BTIME == 0 {
		return ""
	}
	return fmt.Sprintf("%d.%09d", stat.Btime.Sec, stat.Btime.Nsec)
}
