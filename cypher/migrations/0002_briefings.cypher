// Format 2: what briefings look for beyond a task's own neighbours.
CREATE FULLTEXT INDEX task_likeness IF NOT EXISTS FOR (t:Task) ON EACH [t.likeness]
OPTIONS {indexConfig: {`fulltext.analyzer`: 'whitespace', `fulltext.eventually_consistent`: true}};
CREATE INDEX event_rule IF NOT EXISTS FOR (e:Event) ON (e.project_id, e.rule_id);
