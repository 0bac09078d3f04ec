package main

import (
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func TestDoctorRefusesANetworkFileSystem(t *testing.T) {
	if got := checkLocal("/home/a", &unix.Statfs_t{Type: unix.EXT4_SUPER_MAGIC}); got != nil {
		t.Errorf("on ext4: %+v", got)
	}
	got := checkLocal("/home/a", &unix.Statfs_t{Type: unix.NFS_SUPER_MAGIC})
	if len(got) != 1 || got[0].Status != failing || !strings.Contains(got[0].Detail, "/home/a is on NFS") || !strings.Contains(*got[0].Remedy, "TASKD_HOME") {
		t.Errorf("on NFS: %+v", got)
	}
}
