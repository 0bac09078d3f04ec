package snapshot

import (
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"

	"taskd/internal/worktree"
)

// These are matched against the end of a path in lower case.
var credentialNames = []string{
	".env", ".env.*", ".env-*", ".env_*", "*.env", ".envrc", ".dev.vars", ".flaskenv", ".renviron",
	"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "id_*_sk", "*.key", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.kdbx", "*.keytab", "*.ovpn",
	".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".my.cnf", ".htpasswd", ".git-credentials", ".dockercfg", ".s3cfg", ".boto", ".vault-token", ".vault_pass*", ".terraformrc",
	"credentials", ".credentials", "secrets", ".secrets", "secret", ".secret", "*.secret", "token", ".token", "*.token", "*_token", "*-token", "*api_key", "*api-key", "*apikey", "kubeconfig", "*.kubeconfig", "kaggle.json", "auth.json", "rclone.conf",
	"*.tfstate", "*.tfstate.backup", "*.tfvars", "*.tfvars.json",
	".ssh/*", ".gnupg/*", ".aws/*", ".azure/*", ".secrets/*", ".kube/config", ".docker/config.json", "gh/hosts.yml",
}

// Files of settings, unlike source code, are also told by a word in their name.
var settingsWithSecrets = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|[._-])(credentials?|secrets?|passwords?|token|api[_-]?keys?|service[_-]?account(key)?)([._-].*)?\.(json|ya?ml|toml|ini|cfg|conf|properties|txt)$`)
})

// A key has its heading followed by its body. Code that only speaks of keys has not.
var privateKey = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY( BLOCK)?-----(\s|\\[rn])+[A-Za-z0-9+/]{4}|AGE-SECRET-KEY-1[A-Z0-9]{50}|PuTTY-User-Key-File-\d: `)
})

var exampleEndings = []string{".example", ".sample", ".template", ".dist", ".pub"}

// searchedBytes holds a key that follows its chain of certificates.
const searchedBytes = 32 << 10

// LooksLikeCredential goes by a file's name in its tree, and by the start of its content.
func LooksLikeCredential(name, file string, stamp worktree.Stamp) bool {
	return stamp.Mode.IsRegular() && (hasCredentialName(name) || holdsPrivateKey(file, stamp.Size))
}

func hasCredentialName(name string) bool {
	name = strings.ToLower(name)
	base := path.Base(name)
	if slices.Contains(exampleEndings, path.Ext(base)) {
		return false
	}
	withFolder := path.Base(path.Dir(name)) + "/" + base
	return settingsWithSecrets().MatchString(base) || slices.ContainsFunc(credentialNames, func(pattern string) bool {
		subject := base
		if strings.Contains(pattern, "/") {
			subject = withFolder
		}
		matches, _ := path.Match(pattern, subject)
		return matches
	})
}

// holdsPrivateKey leaves a file that cannot be read to the snapshot, which then fails.
func holdsPrivateKey(name string, size int64) bool {
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, min(size, searchedBytes))
	n, _ := io.ReadFull(file, start)
	text := string(start[:n])
	return (strings.Contains(text, " KEY") || strings.Contains(text, "-KEY-") || strings.Contains(text, "-Key-")) && privateKey().MatchString(text)
}
