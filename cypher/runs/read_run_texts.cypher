// Those of some runs' texts that are named in `texts`.
UNWIND $args.ids AS id
MATCH (r:Run {id: id})
USING INDEX SEEK r:Run(id)
RETURN collect([
  id,
  CASE WHEN 'log' IN $args.texts THEN [{{whole_log of=r}}, r.log_length, r.log_end] END,
  CASE WHEN 'diff' IN $args.texts THEN r.diff END,
  CASE WHEN 'changes' IN $args.texts THEN r.changes END
]) AS texts
