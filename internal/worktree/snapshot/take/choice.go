package take

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"taskd/internal/task"
	"taskd/internal/worktree"
	"taskd/internal/worktree/snapshot"
	"taskd/internal/worktree/snapshot/place"
)

// The limits of a snapshot.
const (
	MaxBytes = 8 << 30
	MaxFiles = 500_000
)

const namedLargest = 5

// A source is a file that may travel.
type source struct {
	snapshot.Entry
	stamp  worktree.Stamp
	from   string // if it is not at its path
	origin origin
	repo   string // the start of the paths in its repository
}

type origin int

const (
	tracked origin = iota
	untracked
	inSentFolder
	sentByName
)

func (f *source) entry() snapshot.Entry {
	e := f.Entry
	switch e.Mode, e.Size = f.stamp.Mode, f.stamp.Size; {
	case e.Mode.IsDir():
		e.Mode, e.Size = fs.ModeDir|0o755, 0
	case e.IsLink():
		e.Mode = fs.ModeSymlink | fs.ModePerm
	}
	return e
}

// A choice is the files of a snapshot, before any is read.
type choice struct {
	top, without string
	files        []source
	repos        map[string]*worktree.Listing // by the start of their files' paths
	places       map[string]int               // in files, once something is sent
}

func (c *choice) pathOf(f *source) string { return cmp.Or(f.from, c.top+"/"+f.Path) }

func (c *choice) addListing(l *worktree.Listing, prefix string, isTracked bool) {
	if c.repos == nil {
		c.repos = map[string]*worktree.Listing{}
	}
	c.repos[prefix] = l
	for i := range l.Files {
		f := &l.Files[i]
		s := source{stamp: f.Stamp(), repo: prefix}
		s.Path = prefix + f.Path
		if s.Object, s.Unedited = f.Staged(); !isTracked || !f.Tracked {
			s.origin = untracked
		}
		if s.origin == untracked && c.staysAtHome(c.pathOf(&s)) {
			continue
		}
		if c.files = append(c.files, s); f.Inside != nil {
			c.addListing(f.Inside, s.Path+"/", s.origin == tracked)
		}
	}
}

// staysAtHome is for taskd's own files.
func (c *choice) staysAtHome(file string) bool {
	return c.without != "" && strings.HasPrefix(file+"/", c.without+"/") || place.IsOurs(file)
}

func (c *choice) addSent(q Request) error {
	for _, given := range q.Send {
		if c.places == nil {
			c.places = map[string]int{}
			for i := range c.files {
				c.places[c.files[i].Path] = i
			}
		}
		name, from, err := c.locate(q.Folder, given)
		if err != nil {
			return err
		}
		// What was reached through a link has real folders above it.
		for above := path.Dir(name); above != "."; above = path.Dir(above) {
			if i, is := c.places[above]; is && !c.files[i].stamp.Mode.IsDir() {
				c.files[i] = source{Entry: snapshot.Entry{Path: above}, stamp: worktree.Stamp{Mode: fs.ModeDir}}
			}
		}
		if err := c.addPath(name, from, sentByName); err != nil {
			return err
		}
	}
	return nil
}

// locate gives a sent path's name in the snapshot, and where its content is. A link that is sent by name is followed.
func (c *choice) locate(folder, given string) (name, from string, err error) {
	full := filepath.Join(folder, given)
	if filepath.IsAbs(given) {
		if full = filepath.Clean(given); !strings.HasPrefix(full+"/", c.top+"/") {
			above, _ := filepath.EvalSymlinks(filepath.Dir(full))
			full = filepath.Join(above, filepath.Base(full))
		}
	}
	if name, err = filepath.Rel(c.top, full); err != nil || !filepath.IsLocal(name) || snapshot.InGit(name) {
		return "", "", task.Errorf(task.Invalid, "--send %q is not among the files of %s; copy it there, or link to it and send the link", given, c.top)
	}
	if from, err = filepath.EvalSymlinks(full); err != nil && strings.ContainsAny(given, "*?[") {
		return "", "", task.Errorf(task.Invalid, "--send %q: there is no such file, and it takes no glob; name each file, or their folder", given)
	} else if err != nil {
		return "", "", task.Errorf(task.Invalid, "--send %q: %v", given, err)
	}
	return name, from, nil
}

func (c *choice) addPath(name, from string, why origin) error {
	stamp, err := worktree.Lstat(from)
	switch {
	case os.IsNotExist(err) || why != sentByName && (c.staysAtHome(from) || stamp.Mode&fs.ModeIrregular != 0):
		return nil
	case err != nil:
		return explainRead(from, err)
	case stamp.Mode&fs.ModeIrregular != 0:
		return task.Errorf(task.Invalid, "--send %q is neither a file nor a folder", name)
	case len(c.files) > MaxFiles:
		return nil // finish refuses it
	}
	s := source{Entry: snapshot.Entry{Path: name}, stamp: stamp, from: from, origin: why}
	switch i, listed := c.places[name]; {
	case name == ".":
	case !listed:
		c.places[name], c.files = len(c.files), append(c.files, s)
	case why == sentByName && c.files[i].stamp.Mode.Type() != stamp.Mode.Type():
		c.files[i] = s
	case c.files[i].origin != tracked:
		c.files[i].origin = max(c.files[i].origin, why)
	}
	if !stamp.Mode.IsDir() {
		return nil
	}
	inside, err := os.ReadDir(from)
	if err != nil {
		return explainRead(from, err)
	}
	for i := 0; i < len(inside) && err == nil; i++ {
		if base := inside[i].Name(); !snapshot.InGit(base) {
			err = c.addPath(path.Join(name, base), from+"/"+base, inSentFolder)
		}
	}
	return err
}

// finish checks the limits, and holds back the credentials.
func (c *choice) finish() (contents task.Contents, err error) {
	if err := c.checkLimits(); err != nil {
		return contents, err
	}
	c.files = slices.DeleteFunc(c.files, func(f source) bool {
		switch {
		case f.stamp.Mode.IsDir():
			return false
		case (f.origin == untracked || f.origin == inSentFolder) && snapshot.LooksLikeCredential(f.Path, c.pathOf(&f), f.stamp):
			contents.HeldBack.Add(f.Path)
			return true
		case f.origin == untracked:
			contents.Untracked.Add(f.Path)
		}
		contents.Files, contents.Bytes = contents.Files+1, contents.Bytes+f.stamp.Size
		return false
	})
	return contents, nil
}

func (c *choice) checkLimits() error {
	var bytes int64
	for i := range c.files {
		bytes += c.files[i].entry().Size
	}
	if bytes <= MaxBytes && len(c.files) <= MaxFiles {
		return nil
	}
	size := fmt.Sprintf("%s, and the limit is %s", humanize.IBytes(uint64(bytes)), humanize.IBytes(MaxBytes))
	if len(c.files) > MaxFiles {
		counts, fullest := map[string]int{}, ""
		for i := range c.files {
			first, _, _ := strings.Cut(c.files[i].Path, "/")
			if counts[first]++; counts[first] > counts[fullest] {
				fullest = first
			}
		}
		size = fmt.Sprintf("more than the limit of %d files, with %d in %q", MaxFiles, counts[fullest], fullest)
	}
	slices.SortFunc(c.files, func(a, b source) int { return cmp.Compare(b.entry().Size, a.entry().Size) })
	var largest []string
	for _, f := range c.files[:min(len(c.files), namedLargest)] {
		largest = append(largest, fmt.Sprintf("%q (%s)", f.Path, humanize.IBytes(uint64(f.entry().Size))))
	}
	return task.Errorf(task.TooLarge, "the snapshot would hold %s; its largest files are %s. Have git ignore what the task does not need, or use --in-place", size, strings.Join(largest, ", "))
}
