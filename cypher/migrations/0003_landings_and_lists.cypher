// Format 3: what finds landed, flagged and deferred tasks, and lists tasks in other orders.
CREATE INDEX task_landed IF NOT EXISTS FOR (t:Task) ON (t.project_id, t.landed_at);
CREATE INDEX task_flag IF NOT EXISTS FOR (t:Task) ON (t.project_id, t.flag);
CREATE INDEX task_held_until IF NOT EXISTS FOR (t:Task) ON (t.held_until);
CREATE INDEX task_updated_order IF NOT EXISTS FOR (t:Task) ON (t.project_id, t.updated_order);
CREATE INDEX task_finished_order IF NOT EXISTS FOR (t:Task) ON (t.project_id, t.finished_order);
CREATE INDEX task_rank IF NOT EXISTS FOR (t:Task) ON (t.project_id, t.rank);
CREATE INDEX task_unchecked_criteria IF NOT EXISTS
FOR (t:Task) ON (t.project_id, t.has_unchecked_criteria);
