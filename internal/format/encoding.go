package format

import (
	"fmt"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
)

// CheckEncoding returns the standard name of an encoding, such as gbk for GB2312.
// The empty name stays empty.
func CheckEncoding(name string) (canonical string, err error) {
	if name == "" {
		return "", nil
	}
	found, err := htmlindex.Get(name)
	if err != nil || found == encoding.Replacement { // which stands for those that the library cannot read
		return "", fmt.Errorf("there is no encoding %q; use a name such as gbk, big5, shift_jis, euc-kr, windows-1252 or utf-16le", name)
	}
	return htmlindex.Name(found)
}
