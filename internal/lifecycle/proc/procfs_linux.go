package proc

import (
	"bytes"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func procPath(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

// readProc returns nothing for a process that is gone or hidden.
func readProc(pid int, name string) []byte {
	text, _ := os.ReadFile(procPath(pid, name))
	return text
}

// fieldAfter returns the word behind the label that starts a line.
func fieldAfter(text []byte, label string) string {
	for line := range bytes.Lines(text) {
		if rest, found := bytes.CutPrefix(line, []byte(label)); found {
			word, _, _ := strings.Cut(string(bytes.TrimSpace(rest)), " ")
			return word
		}
	}
	return ""
}

// numberAfter is 0 where there is no number.
func numberAfter(text []byte, label string) uint64 {
	n, _ := strconv.ParseUint(fieldAfter(text, label), 10, 64)
	return n
}

// gauge is a small file of the kernel's that stays open, since every task has it
// read. One that could not be opened reads as empty.
type gauge int

func openGauge(path string) gauge {
	fd, _ := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	return gauge(fd)
}

func (g gauge) read() []byte {
	buffer := make([]byte, 2048)
	n, _ := unix.Pread(int(g), buffer, 0)
	return buffer[:max(n, 0)]
}

// numberedEntries returns at most limit of the numbers that name a folder's
// entries, or all of them if limit is 0.
func numberedEntries(dir string, limit int) (numbers []int) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(limit)
	for _, name := range names {
		if n, err := strconv.Atoi(name); err == nil {
			numbers = append(numbers, n)
		}
	}
	return numbers
}
