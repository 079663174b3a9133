// Format 1: the constraints and indexes that every statement relies on.
// Every project node is a :Space. It is also a :Project, and so visible, only while it is whole.
CREATE CONSTRAINT space_id IF NOT EXISTS FOR (s:Space) REQUIRE s.id IS UNIQUE;
CREATE INDEX space_hidden_at IF NOT EXISTS FOR (s:Space) ON (s.hidden_at);
CREATE CONSTRAINT project_id IF NOT EXISTS FOR (p:Project) REQUIRE p.id IS UNIQUE;
CREATE CONSTRAINT project_identifier IF NOT EXISTS FOR (p:Project) REQUIRE p.identifier IS UNIQUE;

CREATE CONSTRAINT task_id IF NOT EXISTS FOR (t:Task) REQUIRE t.id IS UNIQUE;
CREATE INDEX task_ref IF NOT EXISTS FOR (t:Task) ON (t.ref);
CREATE INDEX task_number IF NOT EXISTS FOR (t:Task) ON (t.project_id, t.number);
CREATE INDEX task_queue IF NOT EXISTS FOR (t:Task) ON (t.project_id, t.state, t.rank);
CREATE INDEX task_external_id IF NOT EXISTS FOR (t:Task) ON (t.project_id, t.external_id);
CREATE INDEX task_disturbed IF NOT EXISTS FOR (t:Task) ON (t.project_id, t.disturbed);
CREATE FULLTEXT INDEX task_terms IF NOT EXISTS FOR (t:Task) ON EACH [t.terms]
OPTIONS {indexConfig: {`fulltext.analyzer`: 'whitespace', `fulltext.eventually_consistent`: true}};

CREATE INDEX depends_on_id IF NOT EXISTS FOR ()-[e:DEPENDS_ON]-() ON (e.id);
CREATE INDEX relates_to_id IF NOT EXISTS FOR ()-[e:RELATES_TO]-() ON (e.id);
CREATE INDEX depends_on_number IF NOT EXISTS FOR ()-[e:DEPENDS_ON]-() ON (e.project_id, e.number);
CREATE INDEX relates_to_number IF NOT EXISTS FOR ()-[e:RELATES_TO]-() ON (e.project_id, e.number);

CREATE INDEX event_revision IF NOT EXISTS FOR (e:Event) ON (e.project_id, e.revision);
CREATE INDEX event_task IF NOT EXISTS FOR (e:Event) ON (e.project_id, e.task_ref, e.revision);
CREATE INDEX event_target IF NOT EXISTS
FOR (e:Event) ON (e.project_id, e.target_task_ref, e.revision);

CREATE INDEX receipt_key IF NOT EXISTS FOR (r:Receipt) ON (r.key);
CREATE INDEX receipt_expiry IF NOT EXISTS FOR (r:Receipt) ON (r.expires_at);
CREATE CONSTRAINT token_digest IF NOT EXISTS FOR (t:Token) REQUIRE t.digest IS UNIQUE;
