package hub

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// bornAt has the inode too, since a copy can be given the time at which its original was made.
func bornAt(path string) string {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return ""
	}
	return fmt.Sprintf("%d.%09d/%d", stat.Btim.Sec, stat.Btim.Nsec, stat.Ino)
}
