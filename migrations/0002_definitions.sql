-- JSON: the task.Definition, but for argv, cwd, name, group and priority. A new option needs no column.
ALTER TABLE tasks ADD definition TEXT NOT NULL DEFAULT '';
-- These three repeat the definition, for their indexes.
ALTER TABLE tasks ADD command_hash INTEGER NOT NULL DEFAULT 0; -- of the command and its folder
ALTER TABLE tasks ADD pool TEXT NOT NULL DEFAULT '';
ALTER TABLE tasks ADD project TEXT NOT NULL DEFAULT '';

ALTER TABLE tasks ADD batch INTEGER NOT NULL DEFAULT 0; -- the id of the batch's first task
ALTER TABLE tasks ADD retried_as INTEGER NOT NULL DEFAULT 0; -- the task that has taken its place
ALTER TABLE tasks ADD hook_of INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tasks ADD needs INTEGER NOT NULL DEFAULT 0; -- its rows in dependencies
ALTER TABLE tasks ADD claim INTEGER NOT NULL DEFAULT 0; -- with keeper: the identity of the attempt
ALTER TABLE tasks ADD slot TEXT NOT NULL DEFAULT '';
-- A delay also ends at a time since a boot, by which not_before follows a change of the clock.
-- A queued task with a keeper is claimed ahead, until due_uptime.
ALTER TABLE tasks ADD due_boot TEXT NOT NULL DEFAULT '';
ALTER TABLE tasks ADD due_uptime INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tasks ADD was_due INTEGER NOT NULL DEFAULT 0; -- not_before, once it has passed
ALTER TABLE tasks ADD facts TEXT NOT NULL DEFAULT ''; -- JSON

ALTER TABLE tasks ADD uid TEXT NOT NULL DEFAULT ''; -- names it between machines
ALTER TABLE tasks ADD remote TEXT NOT NULL DEFAULT ''; -- JSON
ALTER TABLE tasks ADD unsettled INTEGER NOT NULL DEFAULT 0; -- its exchange with the hub is not over

ALTER TABLE groups ADD slots TEXT NOT NULL DEFAULT ''; -- each name ends in NUL
ALTER TABLE groups ADD slot_env TEXT NOT NULL DEFAULT '';

-- Hooks run in a group whose name no other can have.
INSERT INTO groups (name, parallel) VALUES ('/', 4);

-- A row now lasts as long as its dependant, so that a retry can find what was skipped.
DROP TABLE dependencies;
CREATE TABLE dependencies (
    needed    INTEGER NOT NULL,
    dependant INTEGER NOT NULL,
    any_end   INTEGER NOT NULL, -- it need not succeed
    PRIMARY KEY (needed, dependant)
) STRICT, WITHOUT ROWID;
INSERT INTO dependencies SELECT value, tasks.id, 0 FROM tasks, json_each(after) WHERE after != '';
CREATE INDEX dependencies_by_dependant ON dependencies (dependant);

-- The package storage defines hash_command.
UPDATE tasks SET
    definition = json_patch('{}', json_object(
        'timeout', nullif(timeout, 0) || 'ns', 'retries', nullif(retries, 0), 'input', nullif(input, ''),
        'view', nullif(view, ''), 'max_chars', nullif(max_chars, 0), 'max_lines', nullif(max_lines, 0),
        'shell', iif(substr(argv, 1, 11) = x'2f62696e2f7368002d6300' AND instr(substr(argv, 12), x'00') = length(argv) - 11, '/bin/sh', NULL))),
    command_hash = hash_command(hex(argv), hex(cwd)),
    needs = iif(after = '', 0, json_array_length(after)),
    reason = CASE
        WHEN reason = '' THEN ''
        WHEN reason = 'its group is paused' THEN json_object('code', 'paused_with_group')
        WHEN reason GLOB 'its keeper died *' THEN json_object('code', 'keeper_died')
        WHEN reason GLOB 'it needed task *' THEN json_object('code', 'dependency_failed',
            'task', CAST(substr(reason, 16) AS INTEGER), 'state', substr(reason, instr(reason, ' ended as ') + 10))
        ELSE json_object('code', 'keeper_said', 'detail', reason) END;

-- The tasks of a batch were stored in one step, and only the first had a request id.
UPDATE tasks SET batch = found.first FROM (
    SELECT name, created_at, min(id) AS first FROM tasks WHERE name != ''
    GROUP BY name, created_at HAVING count(*) > 1 AND sum(request_id != '') <= 1
) AS found WHERE tasks.name = found.name AND tasks.name != '' AND tasks.created_at = found.created_at;

ALTER TABLE tasks DROP timeout;
ALTER TABLE tasks DROP retries;
ALTER TABLE tasks DROP input;
ALTER TABLE tasks DROP view;
ALTER TABLE tasks DROP max_chars;
ALTER TABLE tasks DROP max_lines;
ALTER TABLE tasks DROP after;

DROP INDEX tasks_ready;
CREATE INDEX tasks_ready ON tasks (group_name, priority DESC) WHERE state = 'queued' AND blockers = 0 AND not_before = 0 AND pool = '' AND keeper = '';
CREATE INDEX tasks_held_back ON tasks (group_name) WHERE state = 'queued' AND (blockers != 0 OR not_before != 0);
CREATE INDEX tasks_passed ON tasks (command_hash) WHERE exit_code = 0;
CREATE INDEX tasks_by_folder ON tasks (cwd) WHERE project = '';
CREATE INDEX tasks_by_project ON tasks (project, cwd) WHERE project != '';
CREATE INDEX tasks_by_batch ON tasks (batch) WHERE batch != 0;
CREATE INDEX tasks_retried ON tasks (retried_as) WHERE retried_as != 0;
CREATE UNIQUE INDEX tasks_by_uid ON tasks (uid) WHERE uid != '';
CREATE INDEX tasks_unsettled ON tasks (unsettled) WHERE unsettled != 0;
CREATE INDEX tasks_to_offer ON tasks (group_name, priority DESC) WHERE state = 'queued' AND blockers = 0 AND not_before = 0 AND pool != '' AND uid = '';

-- The newest of the hub's messages on which this machine has acted.
CREATE TABLE hub_seen (
    id       INTEGER PRIMARY KEY CHECK (id = 1),
    position TEXT NOT NULL -- JSON
) STRICT;

-- On a worker: the results of removed tasks that have yet to reach their owners.
CREATE TABLE owed_results (
    uid     TEXT PRIMARY KEY,
    content TEXT NOT NULL -- JSON
) STRICT, WITHOUT ROWID;

-- On an owner: what it can show of an output without the worker. It counts as stored output.
CREATE TABLE output_copies (
    task    INTEGER PRIMARY KEY REFERENCES tasks ON DELETE CASCADE,
    content TEXT NOT NULL -- JSON
) STRICT;

CREATE TRIGGER task_moved AFTER UPDATE OF group_name, priority ON tasks BEGIN
    UPDATE counts SET tasks = tasks - 1, stored_bytes = stored_bytes - old.stored_bytes
        WHERE group_name = old.group_name AND state = old.state;
    INSERT INTO counts VALUES (new.group_name, new.state, 1, 0, new.stored_bytes)
        ON CONFLICT DO UPDATE SET tasks = tasks + 1, stored_bytes = stored_bytes + excluded.stored_bytes;
    INSERT INTO events (task_id, state) VALUES (new.id, new.state);
END;
