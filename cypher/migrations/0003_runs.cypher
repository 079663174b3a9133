// Format 3: runs, and what is kept up about them. A run's rank is its number, negated.
CREATE CONSTRAINT run_id IF NOT EXISTS FOR (r:Run) REQUIRE r.id IS UNIQUE;
CREATE INDEX run_rank IF NOT EXISTS FOR (r:Run) ON (r.project_id, r.rank);
CREATE INDEX run_task IF NOT EXISTS FOR (r:Run) ON (r.project_id, r.task_ref, r.rank);
CREATE INDEX run_sequence IF NOT EXISTS FOR (r:Run) ON (r.project_id, r.sequence);
CREATE INDEX run_silent_at IF NOT EXISTS FOR (r:Run) ON (r.silent_at);
CREATE CONSTRAINT run_ledger IF NOT EXISTS FOR (l:RunLedger) REQUIRE l.project_id IS UNIQUE;
CREATE INDEX run_total IF NOT EXISTS FOR (t:RunTotal) ON (t.project_id, t.key);
