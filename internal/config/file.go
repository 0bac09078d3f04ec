package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"taskd/internal/format"
	"taskd/internal/task"
)

const (
	maxFileSize   = 1 << 20
	maxCachedFile = 64

	typographicQuotes = "“”„‘’‚«»‹›＂＇「」"
)

// Load reads the file at path. A missing file gives the defaults.
func Load(path string) (Config, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Default(), nil
	}
	var text []byte
	if err == nil {
		defer file.Close()
		text, err = io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFileSize+1))
	}
	switch {
	case err != nil:
		return Config{}, task.Errorf(task.BadConfig, "cannot read the config: %v", err)
	case len(text) > maxFileSize:
		return Config{}, task.Errorf(task.BadConfig, "%s is larger than the limit of 1 MiB; is it the config file?", path)
	}
	r := reader{path: path, config: Default()}
	r.config.origins = map[string]string{}
	r.parser.Reset(text)
	if err := r.read(); err != nil {
		return Config{}, task.Errorf(task.BadConfig, "%s:%d: %v", path, r.line, err)
	}
	return r.config, nil
}

// reader walks the syntax tree, because only that knows the line of each key.
type reader struct {
	path   string
	parser unstable.Parser
	line   int
	config Config
}

func (r *reader) read() error {
	var table string
	for r.parser.NextExpression() {
		node := r.parser.Expression()
		if node.Kind == unstable.KeyValue {
			if err := r.assign(table, node); err != nil {
				return err
			}
			continue
		}
		table = r.key("", node) + "."
		if !slices.ContainsFunc(r.config.settings(), func(s setting) bool { return strings.HasPrefix(s.key, table) }) {
			return fmt.Errorf("unknown table [%s]; the tables are %s", format.Printable(table[:len(table)-1]), r.config.tables())
		}
	}
	syntax, ok := errors.AsType[*unstable.ParserError](r.parser.Error())
	if !ok {
		return r.parser.Error()
	}
	text := bytes.Split(r.parser.Data(), []byte{'\n'})
	r.line = len(text)
	problem, remedy := syntax.Message, "write key = value, with text in quotes"
	if len(syntax.Highlight) > 0 {
		at := r.parser.Shape(r.parser.Range(syntax.Highlight)).Start
		r.line, problem = at.Line, withWholeCharacter(problem, r.parser.Data()[at.Offset:])
	}
	line := string(bytes.TrimSpace(text[r.line-1]))
	switch {
	case !utf8.ValidString(line):
		remedy = "save the file as UTF-8"
	case strings.ContainsAny(line, typographicQuotes):
		remedy = `write the plain quote " in place of a typographic one`
	}
	return fmt.Errorf("%s in `%.80s`; %s", problem, format.Printable(line), remedy)
}

// withWholeCharacter mends a message of the parser, which names the first byte
// of a character as if that were one in Latin-1.
func withWholeCharacter(message string, from []byte) string {
	at := bytes.IndexFunc(from, func(r rune) bool { return r >= utf8.RuneSelf })
	if at < 0 {
		return message
	}
	whole, _ := utf8.DecodeRune(from[at:])
	return strings.Replace(message, fmt.Sprintf("%#U", from[at]), fmt.Sprintf("%#U", whole), 1)
}

// tables lists the outermost ones for a message.
func (c *Config) tables() string {
	var names []string
	for _, s := range c.settings() {
		name, _, _ := strings.Cut(s.key, ".")
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}

func (r *reader) key(prefix string, node *unstable.Node) string {
	var parts []string
	for it := node.Key(); it.Next(); {
		parts = append(parts, string(it.Node().Data))
		if len(parts) == 1 {
			r.line = r.parser.Shape(it.Node().Raw).Start.Line
		}
	}
	return prefix + canonical(strings.Join(parts, "."))
}

func (r *reader) assign(table string, node *unstable.Node) error {
	key, value := r.key(table, node), node.Value()
	text := string(value.Data)
	switch value.Kind {
	case unstable.InlineTable:
		for it := value.Children(); it.Next(); {
			if err := r.assign(key+".", it.Node()); err != nil {
				return err
			}
		}
		return nil
	case unstable.Array:
		text = "a list"
		if r.config.set(key, text) == nil { // a key that takes any text
			return fmt.Errorf("%s must be one text in quotes, not a list", key)
		}
	case unstable.Integer:
		if n, err := strconv.ParseInt(text, 0, 64); err == nil {
			text = strconv.FormatInt(n, 10)
		}
	}
	if earlier := r.config.origins[key]; earlier != "" {
		return fmt.Errorf("%s is already set at %s; remove one of the two", key, earlier)
	}
	r.config.origins[key] = fmt.Sprintf("%s:%d", r.path, r.line)
	return r.config.set(key, text)
}

// Cache loads a file again only when it has changed.
type Cache struct {
	mu    sync.Mutex
	files map[string]cached
}

type cached struct {
	info   fs.FileInfo
	config Config
}

// Load is the package's Load, for the price of a stat.
func (c *Cache) Load(path string) (Config, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Default(), nil
	} else if err != nil {
		return Load(path)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if old, ok := c.files[path]; ok && os.SameFile(old.info, info) && old.info.ModTime().Equal(info.ModTime()) && old.info.Size() == info.Size() {
		return old.config, nil
	}
	config, err := Load(path)
	if err == nil {
		if c.files == nil || len(c.files) == maxCachedFile {
			c.files = map[string]cached{}
		}
		c.files[path] = cached{info, config}
	}
	return config, err
}
