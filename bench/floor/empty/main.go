// Command empty is the least that a Go client can be. It sends a byte to the socket
// that its argument names, and waits for one back. Without an argument it sleeps.
package main

import (
	"os"
	"syscall"
	"time"
)

func main() {
	if len(os.Args) < 2 {
		time.Sleep(time.Hour)
		return
	}
	message := make([]byte, 1)
	socket, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil || syscall.Connect(socket, &syscall.SockaddrUnix{Name: os.Args[1]}) != nil {
		os.Exit(1)
	}
	sent, _ := syscall.Write(socket, message)
	if received, _ := syscall.Read(socket, message); sent != 1 || received != 1 {
		os.Exit(1)
	}
}
