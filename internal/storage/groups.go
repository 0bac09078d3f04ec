package storage

import (
	"database/sql/driver"
	"runtime"

	"github.com/jmoiron/sqlx"
	"modernc.org/sqlite"

	"taskd/internal/task"
)

// A migration tells by the number of cores whether a user has changed the group of batches.
func init() {
	sqlite.MustRegisterScalarFunction("cores", 0, func(*sqlite.FunctionContext, []driver.Value) (driver.Value, error) {
		return int64(runtime.NumCPU()), nil
	})
}

const countOffered = `iif(automatic, 0, (SELECT count(*) ` + offeredInGroup + `groups.name))`

const countExtraSlots = `iif(groups.slots = '', 0, (SELECT coalesce(sum(slot_count - 1), 0) FROM tasks INDEXED BY tasks_claimed
	WHERE keeper != '' AND phase = 'claimed' AND group_name = groups.name))`

const selectGroups = `SELECT name, parallel, paused, slots, slot_env, automatic,
	coalesce((SELECT sum(claimed) FROM counts WHERE group_name = name AND state IN ('running', 'paused')), 0) AS running,
	coalesce((SELECT tasks FROM counts WHERE group_name = name AND state = 'queued'), 0) AS queued,
	` + countOffered + ` AS offered, ` + countExtraSlots + ` AS extra_slots
	FROM groups `

// Groups returns all groups by name, with the one that holds the tasks that are in
// none, which has no name, and that of the hooks.
func (q queries) Groups() ([]task.Group, error) {
	return all[task.Group](q, selectGroups+`ORDER BY name`)
}

// BusyGroups returns the groups that have unfinished tasks. With none, it reads no group.
func (q queries) BusyGroups() (groups []task.Group, err error) {
	err = q.each(`SELECT name, parallel, paused, slots, slot_env, state = 'queued', tasks, claimed, automatic, `+countOffered+`, `+countExtraSlots+`
		FROM counts CROSS JOIN groups ON name = group_name WHERE tasks > 0 AND state IN ('queued', 'running', 'paused') ORDER BY group_name`,
		nil, func(rows *sqlx.Rows) error {
			var g task.Group
			var queued bool
			var tasks, claimed int
			err := rows.Scan(&g.Name, &g.Parallel, &g.Paused, (*string)(&g.Slots), &g.SlotEnv, &queued, &tasks, &claimed, &g.Automatic, &g.Offered, &g.ExtraSlots)
			if len(groups) == 0 || groups[len(groups)-1].Name != g.Name {
				groups = append(groups, g)
			}
			if last := &groups[len(groups)-1]; queued {
				last.Queued, last.Ahead = tasks, claimed
			} else {
				last.Running += claimed
			}
			return err
		})
	return groups, err
}

// Group returns the group that a user has made under this name.
func (q queries) Group(name string) (task.Group, error) {
	group, found, err := one[task.Group](q, selectGroups+`WHERE name = ? AND name NOT IN ('', '/')`, name)
	return group, missing(found, err, "there is no group %.80q; make it with `taskctl group set %.80[1]q --parallel N`", name)
}

// IsPaused reports that of a group, and whether there is one. It is quicker than Group.
func (q queries) IsPaused(group string) (paused, exists bool, err error) {
	return one[bool](q, `SELECT paused FROM groups WHERE name = ? AND name NOT IN ('', '/')`, group)
}

// SaveGroup adds or changes a group.
func (tx *Tx) SaveGroup(g task.Group) error {
	return tx.writeBeside(`REPLACE INTO groups VALUES (?, ?, ?, ?, ?, ?)`, g.Name, g.Parallel, g.Paused, string(g.Slots), g.SlotEnv, g.Automatic)
}

// DeleteGroup removes a group. Its finished tasks keep the name.
func (tx *Tx) DeleteGroup(name string) error {
	return tx.writeBeside(`DELETE FROM groups WHERE name = ?`, name)
}

// HeldSlots returns the slots of each claimed task of a group, joined by commas. A claim ahead has none yet.
func (q queries) HeldSlots(group string) ([]string, error) {
	return all[string](q, `SELECT slot FROM tasks INDEXED BY tasks_claimed WHERE keeper != '' AND phase = 'claimed' AND group_name = ?`, group)
}
