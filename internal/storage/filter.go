package storage

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/jmoiron/sqlx"

	"taskd/internal/task"
)

// Filter selects tasks. Zero fields select all but the hooks.
type Filter struct {
	task.Filter
	Before  int64
	Among   []int64 // only these, hooks included
	Current bool    // leave out the tasks that a retry has replaced
}

// InGroup selects a group's tasks in these states.
func InGroup(name string, states ...task.State) Filter {
	return Filter{Filter: task.Filter{Selector: task.Selector{Group: name}, InStates: states}}
}

// Within returns those of the states that the filter lets pass.
func (f Filter) Within(states []task.State) []task.State {
	return slices.DeleteFunc(slices.Clone(states), func(s task.State) bool { return f.InStates != nil && !slices.Contains(f.InStates, s) })
}

// counted reports whether the table counts says how many tasks pass.
func (f Filter) counted() bool {
	return f.Name+f.Match+f.On+f.Machine == "" && f.Cwd+f.Project == "" && f.Since == 0 && f.Among == nil && !f.Current
}

func (f Filter) covers(group string, state task.State) bool {
	return (f.Group == "" || group == f.Group) && (f.InStates == nil || slices.Contains(f.InStates, state)) && (f.Hooks || group != task.HookGroup)
}

// Count sums up the tasks of one group in one state.
type Count struct {
	Group       string     `db:"group_name"`
	State       task.State `db:"state"`
	Tasks       int64      `db:"tasks"`
	Claimed     int        `db:"claimed"`
	StoredBytes int64      `db:"stored_bytes"`
}

// Counts returns the sums that are not empty.
func (q queries) Counts() ([]Count, error) {
	return all[Count](q, `SELECT * FROM counts WHERE tasks > 0`)
}

// IDs returns the newest ids that pass the filter, and how many pass it whatever
// their id. Its cost does not grow with the tasks that it leaves out.
func (q queries) IDs(filter Filter, limit int) (ids []int64, total int64, err error) {
	before := cmp.Or(filter.Before, math.MaxInt64)
	if !filter.counted() {
		ids, err = q.Matching(filter)
		end, _ := slices.BinarySearch(ids, before)
		total, ids = int64(len(ids)), ids[max(0, end-limit):end]
		slices.Reverse(ids)
		return ids, total, err
	}
	counts, err := q.Counts()
	if err != nil {
		return nil, 0, err
	}
	for _, count := range counts {
		if !filter.covers(count.Group, count.State) {
			continue
		}
		total += count.Tasks
		var oldest int64
		if len(ids) == limit {
			oldest = ids[limit-1]
		}
		more, err := all[int64](q, `SELECT id FROM tasks INDEXED BY tasks_by_state
			WHERE group_name = ? AND state = ? AND id < ? AND id > ? ORDER BY id DESC LIMIT CAST(? AS INTEGER)`,
			count.Group, count.State, before, oldest, limit)
		if err != nil {
			return nil, 0, err
		}
		ids = append(ids, more...)
		slices.SortFunc(ids, func(a, b int64) int { return cmp.Compare(b, a) })
		ids = ids[:min(len(ids), limit)]
	}
	return ids, total, nil
}

// A condition is SQL with its arguments. Users' text is only ever among those.
type condition struct {
	sql  string
	args []any
}

func sqlOf(sql string, args ...any) condition { return condition{sql, args} }

func (c *condition) and(applies bool, more condition) {
	if applies {
		c.sql, c.args = c.sql+" AND "+more.sql, append(c.args, more.args...)
	}
}

// Matching returns every id that passes the filter, oldest first, whatever Before is.
func (q queries) Matching(f Filter) (ids []int64, err error) {
	if f.Among == nil {
		q.awaitWhole()
	}
	// No retry replaces a task that has not ended.
	f.Current = f.Current && (f.InStates == nil || slices.ContainsFunc(f.InStates, task.State.Final))
	if f.counted() {
		return q.byCounts(f)
	}
	var newerThan int64
	if f.Since != 0 {
		// Ids follow the order of submits, so this reads only the tasks that pass.
		newerThan, _, err = one[int64](q, `SELECT id FROM tasks WHERE created_at < ? ORDER BY id DESC LIMIT 1`, q.now()-int64(f.Since))
		if err != nil {
			return nil, err
		}
	}
	where, err := q.narrowest(f, newerThan)
	if err != nil {
		return nil, err
	}
	where.and(f.Among != nil, sqlOf(`id IN (SELECT value FROM json_each(?))`, asJSON(f.Among)))
	where.and(f.Name != "", sqlOf(`name != '' AND name GLOB ?`, sqliteGlob(f.Name)))
	where.and(f.Group != "", sqlOf(`group_name = ?`, f.Group))
	where.and(f.InStates != nil, sqlOf(`state IN (SELECT value FROM json_each(?))`, asJSON(f.InStates)))
	where.and(f.On != "", sentTo(f.On))
	where.and(f.Machine != "", takenBy(f.Machine))
	where.and(f.Cwd != "", inside(f.Cwd))
	project := inside(f.Project)
	where.and(f.Project != "", sqlOf(`(project = ? OR project = '' AND `+project.sql+`)`, append([]any{string(f.Project)}, project.args...)...))
	where.and(!f.Hooks && f.Among == nil, sqlOf(`hook_of = 0`))
	where.and(f.Current, sqlOf(`retried_as = 0`))
	if f.Pattern == nil {
		return q.ids(`SELECT id FROM tasks NOT INDEXED WHERE `+where.sql, where.args...)
	}
	word := requiredWord(f)
	where.and(word != "", sqlOf(`instr(argv, ?)`, []byte(word)))
	err = q.each(`SELECT id, argv, definition ->> 'shell' IS NOT NULL FROM (SELECT id, argv, `+definitionOf+` AS definition FROM tasks NOT INDEXED WHERE `+where.sql+`) ORDER BY id`,
		where.args, func(rows *sqlx.Rows) error {
			var id int64
			var d task.Definition
			var isText bool
			err := rows.Scan(&id, (*argv)(&d.Argv), &isText)
			if isText {
				d.Shell = task.Shell
			}
			if f.Pattern.MatchString(d.CommandLine()) {
				ids = append(ids, id)
			}
			return err
		})
	return ids, err
}

// byCounts reads nothing but an index.
func (q queries) byCounts(f Filter) ([]int64, error) {
	// One statement, so that a task which changes its state meanwhile is found once.
	return q.manyIDs(`SELECT id FROM counts CROSS JOIN tasks INDEXED BY tasks_by_state USING (group_name, state) WHERE counts.tasks > 0
		AND ? IN ('', counts.group_name) AND (? OR counts.group_name != ?) AND counts.state IN (SELECT value FROM json_each(?))`,
		f.Group, f.Hooks, task.HookGroup, asJSON(f.Within(task.States)))
}

// narrowest returns a condition on ids that holds for all that pass, from the index
// that yields the fewest. SQLite's planner has no statistics to choose by.
func (q queries) narrowest(f Filter, newerThan int64) (condition, error) {
	best := sqlOf(`id > ?`, newerThan)
	var sources []condition
	if f.Among != nil {
		return best, nil
	}
	if f.Name != "" {
		prefix := f.Name[:strings.IndexAny(f.Name+"*", "*?[")]
		sources = append(sources, sqlOf(`SELECT id FROM tasks INDEXED BY tasks_by_name WHERE name != '' AND name >= ? AND name < ? AND name GLOB ?`,
			prefix, prefix+"\xff", sqliteGlob(f.Name)))
	}
	if f.Group != "" || f.InStates != nil {
		sources = append(sources, sqlOf(`SELECT id FROM counts CROSS JOIN tasks INDEXED BY tasks_by_state USING (group_name, state)
			WHERE ? IN ('', counts.group_name) AND counts.state IN (SELECT value FROM json_each(?))`, f.Group, asJSON(f.Within(task.States))))
	}
	if f.Cwd != "" {
		sources = append(sources, inFolder(f.Cwd, inside(f.Cwd)))
	}
	if f.Project != "" {
		sources = append(sources, inFolder(f.Project, sqlOf(`project = ?`, string(f.Project))))
	}
	if f.Since != 0 && sources != nil {
		sources = append(sources, sqlOf(`SELECT id FROM tasks WHERE id > ?`, newerThan))
	}
	// Each round counts further, so the choice costs no more than the best source does.
	for most := 256; len(sources) > 1; most *= 16 {
		for _, source := range sources {
			n, _, err := one[int](q, `SELECT count(*) FROM (`+source.sql+` LIMIT CAST(? AS INTEGER))`, append(slices.Clip(source.args), most)...)
			if err != nil {
				return best, err
			}
			if n < most {
				sources = []condition{source}
				break
			}
		}
	}
	if sources != nil {
		best.and(true, sqlOf(`id IN (`+sources[0].sql+`)`, sources[0].args...))
	}
	return best, nil
}

func sentTo(pool string) condition { return sqlOf(`pool = ?`, pool) }

// takenBy includes the tasks that wait for that machine alone. It leaves out a worker's own records, which name their owner there.
func takenBy(machine string) condition {
	return sqlOf(`pool != '' AND coalesce(nullif(remote, '') ->> 'machine', `+definitionOf+` ->> 'machine', pool) = ?`, machine)
}

// inside holds for the folder and all below it. "0" is the character after "/".
func inside(folder task.Text) condition {
	parent := strings.TrimSuffix(string(folder), "/")
	return sqlOf(`cwd >= ? AND cwd < ? AND (cwd = ? OR cwd >= ?)`, parent, parent+"0", parent, parent+"/")
}

// inFolder selects the tasks without a project that run in the folder, and those
// with one that meet a condition.
func inFolder(folder task.Text, withProject condition) condition {
	without := inside(folder)
	return sqlOf(`SELECT id FROM tasks INDEXED BY tasks_by_folder WHERE project = '' AND `+without.sql+
		` UNION ALL SELECT id FROM tasks INDEXED BY tasks_by_project WHERE project != '' AND `+withProject.sql, append(without.args, withProject.args...)...)
}

// sqliteGlob also takes a shell's way to negate a set.
func sqliteGlob(glob string) string { return strings.ReplaceAll(glob, "[!", "[^") }

// requiredWord is a text that the arguments of every match hold, or empty. It spares
// most rows the regular expression.
func requiredWord(f Filter) (longest string) {
	prefix, _ := f.Pattern.LiteralPrefix()
	for word := range strings.FieldsFuncSeq(prefix, func(r rune) bool { return strings.ContainsRune(` '\`, r) }) {
		if len(word) > len(longest) {
			longest = word
		}
	}
	return longest
}
