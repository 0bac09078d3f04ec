package snapshot

import (
	"io"
	"os"
)

// WriteBehind returns the file, since macOS starts on a long file by itself as it is written.
func WriteBehind(file *os.File) io.Writer { return file }

func startWriting(*os.File) {}
