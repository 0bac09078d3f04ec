package command

import (
	"regexp"
	"strings"
	"sync"
)

// Of arguments, only those lose their values that are known to be secrets. Others may say which tests ran, as in make test PKG=cart.
const secretName = `(?:password|passwd|passphrase|secret|token|credentials?|(?:api|access|secret|private)[_.-]?key|(?:\b|_)(?:pass|pwd|auth))`

// secretOptions are short ones that a password follows.
const secretOptions = "curl:-u curl:--user sshpass:-p redis-cli:-a mongosh:-p"

var (
	secretOption = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^(?:--?[\w-]*|aws_\w*)` + secretName + `$`) })
	// After a name or a header, the value is the rest of the line.
	secretValue = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(` + secretName + `(?:=|" *: *)|(?:authorization|cookie|x-[\w-]*` + secretName + `|private-token): *).+` +
			`|(https?://)[^/\s]+(@)|(://[^/\s:@]*:)[^/\s]+(@)|^(\w+:)\S+(@tcp\()`)
	})
)

// isSecret reports whether an argument is one as a whole.
func isSecret(program, before, word string) bool {
	return !strings.HasPrefix(word, "-") && (secretOption().MatchString(before) && !strings.HasPrefix(before, "--no-") || listed(secretOptions, program+":"+before)) ||
		listed("mysql mysqldump mysqladmin mariadb", program) && strings.HasPrefix(word, "-p") && word != "-p"
}

// withoutSecrets is for make TOKEN=x, --password=x, a header, a field of JSON, and the login in a URL.
func withoutSecrets(text string) string {
	return secretValue().ReplaceAllString(text, "${1}${2}${4}${6}"+noValue+"${3}${5}${7}")
}
