// The first statement of every write.
{{locked}}
RETURN [field IN $args.project_fields | p[field]] AS project, tasks, receipt, now
