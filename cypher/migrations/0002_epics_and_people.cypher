// Format 2: parents, and what finds changed and stuck tasks. database/backfill.py follows this.
CREATE CONSTRAINT start_id IF NOT EXISTS FOR (s:Start) REQUIRE s.id IS UNIQUE;
CREATE INDEX task_children IF NOT EXISTS FOR (t:Task) ON (t.project_id, t.parent_number, t.number);
CREATE INDEX task_stamp IF NOT EXISTS FOR (t:Task) ON (t.project_id, t.stamp);
DROP INDEX task_disturbed IF EXISTS;
CREATE INDEX task_out_of_attempts IF NOT EXISTS FOR (t:Task) ON (t.project_id, t.out_of_attempts);
