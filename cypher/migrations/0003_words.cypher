// Format 3: a task's words are indexed after its write, and earlier work is found in the process.
CREATE INDEX task_unindexed IF NOT EXISTS FOR (t:Task) ON (t.project_id, t.unindexed);
DROP INDEX task_likeness IF EXISTS;
