// Format 2: what briefings look for beyond a task's own neighbours.
CREATE INDEX event_rule IF NOT EXISTS FOR (e:Event) ON (e.project_id, e.rule_id);
