// Format 3: what finds landed, flagged and deferred tasks, and lists tasks in other orders.
CREATE INDEX task_landed IF NOT EXISTS FOR (t:Task) ON (t.project_id, t.landed_at);
CREATE INDEX task_flag IF NOT EXISTS FOR (t:Task) ON (t.project_id, t.flag);
CREATE INDEX task_held_until IF NOT EXISTS FOR (t:Task) ON (t.held_until);
CREATE INDEX task_updated IF NOT EXISTS FOR (t:Task) ON (t.project_id, t.updated_at, t.number);
CREATE INDEX task_finished IF NOT EXISTS FOR (t:Task) ON (t.project_id, t.finished_at, t.number);
CREATE INDEX task_rank IF NOT EXISTS FOR (t:Task) ON (t.project_id, t.rank);
CREATE INDEX task_unchecked IF NOT EXISTS
FOR (t:Task) ON (t.project_id, t.has_unchecked_criteria, t.number);
