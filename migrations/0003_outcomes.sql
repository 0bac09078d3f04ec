-- A run or a wait has told of its failure. Tasks from before this format count as reported.
ALTER TABLE tasks ADD reported INTEGER NOT NULL DEFAULT 1;
CREATE INDEX tasks_unreported ON tasks (id) WHERE reported = 0 AND state IN ('failed', 'timed_out', 'lost', 'skipped');

-- An agent's own shell ran it, so its record goes when its output does.
ALTER TABLE tasks ADD wrapped INTEGER NOT NULL DEFAULT 0;
