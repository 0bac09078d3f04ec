//go:build manpage

package main

import "taskd/packaging/manpage"

// With this tag, the program prints its man page and does nothing else.
func init() { manpage.Main(newApp()) }
