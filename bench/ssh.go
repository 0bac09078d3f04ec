package main

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"

	"taskd/internal/task"
)

const sshdConfig = `ListenAddress %s
HostKey %s/key
AuthorizedKeysFile %[2]s/key.pub
AuthenticationMethods publickey
StrictModes no
PidFile none
LogLevel ERROR
`

const sshConfig = `HostName 127.0.0.1
Port %d
IdentityFile %s/key
IdentitiesOnly yes
IdentityAgent none
BatchMode yes
StrictHostKeyChecking accept-new
UserKnownHostsFile %[2]s/known_hosts
ControlPath %[2]s/%%n.ssh
LogLevel ERROR
`

// sshdAsRoot gives sshd the account and the empty folder that it wants as root, in a
// mount namespace of its own.
const sshdAsRoot = `printf 'root::0:0::%s:/bin/sh\nsshd::65534:65534::/:/bin/false\n' "$HOME" >passwd
mount --bind passwd /etc/passwd
mount -t tmpfs -o mode=755 none /run
mkdir /run/sshd
exec "$@"`

// startSSH starts a server on loopback that takes only a key of its own, and opens a
// shared connection under each name. It returns the command that uses them.
func startSSH(l *lab, names ...string) (command string, err error) {
	listener, err := new(net.ListenConfig).Listen(l.ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	address, config := listener.Addr().(*net.TCPAddr), filepath.Join(l.dir, "ssh_config")
	err = errors.Join(listener.Close(), l.tool("/usr/bin/ssh-keygen").run("-q", "-t", "ed25519", "-N", "", "-f", "key"),
		os.WriteFile(filepath.Join(l.dir, "sshd_config"), fmt.Appendf(nil, sshdConfig, address, l.dir), 0o600),
		os.WriteFile(config, fmt.Appendf(nil, sshConfig, address.Port, l.dir), 0o600))
	if err != nil {
		return "", err
	}
	server := []string{filepath.Join(l.tools, "openssh-server/usr/sbin/sshd"), "-D", "-e", "-f", filepath.Join(l.dir, "sshd_config")}
	if os.Geteuid() == 0 {
		server = append([]string{"/usr/bin/unshare", "--mount", task.Shell, "-ec", sshdAsRoot, "sshd"}, server...)
	}
	libraries, _ := filepath.Glob(filepath.Join(l.tools, "libwrap0/usr/lib/*-gnu"))
	if _, err := l.tool(server[0], "LD_LIBRARY_PATH="+strings.Join(libraries, ":")).start(server[1:]...); err != nil {
		return "", err
	}
	ssh := l.tool("/usr/bin/ssh")
	err = eventually(l.ctx, func() error { return ssh.run("-F", config, names[0], "true") })
	for i := 0; i < len(names) && err == nil; i++ {
		if _, err = ssh.start("-F", config, "-M", "-N", names[i]); err == nil {
			err = eventually(l.ctx, func() error { return ssh.run("-F", config, "-O", "check", names[i]) })
		}
	}
	return "ssh -F " + config, err
}
