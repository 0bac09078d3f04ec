package proc

import (
	"bufio"
	"os"
	"strconv"
	"strings"
)

const maxDescriptors = 1024 // of one process; a server opens its listeners early

// listeningPorts matches the processes' sockets with the tables of their network
// namespaces.
func listeningPorts(members []process) (ports []int) {
	sockets := map[string]bool{}
	namespaces := map[string]int{}
	for _, p := range members {
		had := len(sockets)
		for _, fd := range numberedEntries(procPath(p.pid, "fd"), maxDescriptors) {
			target, _ := os.Readlink(procPath(p.pid, "fd/"+strconv.Itoa(fd)))
			if inode, isSocket := strings.CutPrefix(target, "socket:["); isSocket {
				sockets[strings.TrimSuffix(inode, "]")] = true
			}
		}
		if len(sockets) > had {
			namespace, _ := os.Readlink(procPath(p.pid, "ns/net"))
			namespaces[namespace] = p.pid
		}
	}
	for _, pid := range namespaces {
		ports = append(ports, portsIn(procPath(pid, "net/tcp"), sockets)...)
		ports = append(ports, portsIn(procPath(pid, "net/tcp6"), sockets)...)
	}
	return ports
}

// portsIn reads only the start of a table, where the kernel puts the listeners.
func portsIn(table string, sockets map[string]bool) (ports []int) {
	const address, state, inode, listening = 1, 3, 9, "0A"
	file, err := os.Open(table)
	if err != nil {
		return nil
	}
	defer file.Close()
	rows := bufio.NewScanner(file)
	for rows.Scan(); rows.Scan(); {
		fields := strings.Fields(rows.Text())
		if len(fields) <= inode || fields[state] != listening {
			break
		}
		_, hex, _ := strings.Cut(fields[address], ":")
		if port, err := strconv.ParseUint(hex, 16, 16); err == nil && sockets[fields[inode]] {
			ports = append(ports, int(port))
		}
	}
	return ports
}
