-- A run or a wait has told of its failure. Tasks from before this format count as reported.
ALTER TABLE tasks ADD reported INTEGER NOT NULL DEFAULT 1;
CREATE INDEX tasks_unreported ON tasks (id) WHERE reported = 0 AND state IN ('failed', 'timed_out', 'lost', 'skipped');

-- An agent's own shell ran it, so its record goes when its output does.
ALTER TABLE tasks ADD wrapped INTEGER NOT NULL DEFAULT 0;

-- An offered task takes room in its group, unless taskd chose the group's limit. The package storage defines cores.
ALTER TABLE groups ADD automatic INTEGER NOT NULL DEFAULT 0;
UPDATE groups SET automatic = 1 WHERE name IN ('', '/') OR name = 'batch' AND slots = '' AND parallel = cores();
CREATE INDEX tasks_offered ON tasks (group_name) WHERE unsettled != 0 AND pool != '' AND group_name != '';

-- On an owner: removed tasks whose worker has yet to remove them too.
CREATE TABLE removals (
    uid    TEXT PRIMARY KEY, -- names the removal between machines
    worker TEXT NOT NULL,
    tasks  TEXT NOT NULL -- JSON: their UIDs
) STRICT;

-- Processes that outlived the task still write to its output, through the keeper that open_at names.
CREATE INDEX tasks_with_open_output ON tasks (id) WHERE instr(output, '"open_at"');

-- What the tests of a run showed. Scope, head, files and selection are hashes.
CREATE TABLE outcomes (
    task      INTEGER PRIMARY KEY REFERENCES tasks ON DELETE CASCADE,
    scope     INTEGER NOT NULL, -- the project, the params and the pool
    head      INTEGER NOT NULL, -- the commit, if the tree was clean
    files     INTEGER NOT NULL,
    selection INTEGER NOT NULL,
    took      INTEGER NOT NULL, -- 0 unless it ran to its end
    failed    INTEGER NOT NULL, -- whatever its exit code
    content   TEXT NOT NULL -- JSON
) STRICT;
CREATE INDEX outcomes_by_scope ON outcomes (scope, task, head, files, selection, took);

CREATE TRIGGER output_expired AFTER UPDATE OF output_removed ON tasks WHEN new.output_removed BEGIN
    DELETE FROM outcomes WHERE task = new.id;
END;

-- Who has the task; see task.Phase.
ALTER TABLE tasks ADD phase TEXT NOT NULL DEFAULT 'ended';
UPDATE tasks SET phase = CASE
    WHEN keeper != '' THEN iif(state = 'queued', 'ahead', 'claimed')
    WHEN pool = '' OR uid = '' THEN 'waiting'
    WHEN nullif(remote, '') ->> 'peer' IS NULL THEN 'offered'
    ELSE 'at_worker' END
WHERE state IN ('queued', 'running', 'paused');

-- It repeats the definition, for the scheduler.
ALTER TABLE tasks ADD slot_count INTEGER NOT NULL DEFAULT 1;

CREATE INDEX tasks_failed_in_batch ON tasks (batch) WHERE batch != 0 AND retried_as = 0 AND state IN ('failed', 'timed_out', 'lost');

-- What the tasks of a batch share. The definition of a task that has a template holds only its params.
CREATE TABLE batches (
    id         INTEGER PRIMARY KEY, -- of its first task
    definition TEXT NOT NULL, -- JSON, as in tasks
    stopping   INTEGER NOT NULL DEFAULT 0 -- it has reached max_fails, and still has tasks that wait
) STRICT;
CREATE INDEX batches_stopping ON batches (id) WHERE stopping;
ALTER TABLE tasks ADD template INTEGER NOT NULL DEFAULT 0;

-- A large batch or retry is accepted with this row, and its tasks are stored a slice at a time. counts has all of a batch from the start.
CREATE TABLE growing_batches (
    id          INTEGER PRIMARY KEY,
    environment INTEGER NOT NULL,
    content     BLOB NOT NULL -- gzipped JSON: what is needed to make the tasks
) STRICT;
CREATE TABLE stored_of_batches (
    id     INTEGER PRIMARY KEY REFERENCES growing_batches ON DELETE CASCADE, -- apart, so that a slice does not write the content again
    stored INTEGER NOT NULL
) STRICT;

-- Its definition names a snapshot, which is kept for it.
ALTER TABLE tasks ADD has_snapshot INTEGER NOT NULL DEFAULT 0;
CREATE INDEX tasks_with_snapshot ON tasks (id) WHERE has_snapshot;
CREATE INDEX tasks_in_place ON tasks (id) WHERE instr(remote, '"checkout"');

-- The tasks of a batch start after the same others. Their rows in dependencies are stored once, with
-- minus this id as the dependant, and their own blockers is 1 until it is 0 here.
CREATE TABLE shared_needs (
    id       INTEGER PRIMARY KEY, -- of the first of them
    needs    INTEGER NOT NULL,
    blockers INTEGER NOT NULL,
    skipped  TEXT NOT NULL -- JSON: why they are, once they are
) STRICT;
ALTER TABLE tasks ADD shares_needs INTEGER NOT NULL DEFAULT 0;
CREATE INDEX tasks_by_shared_needs ON tasks (shares_needs) WHERE shares_needs != 0;

-- What a retry has to know of a needed task once that is removed.
ALTER TABLE dependencies ADD unmet INTEGER NOT NULL DEFAULT 0; -- no run of it had succeeded
ALTER TABLE dependencies ADD lost_files INTEGER NOT NULL DEFAULT 0; -- returned files came from it, or through it
