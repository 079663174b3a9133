// Whether `t` passes a claim's own filter.
all(tag IN $args.tags WHERE tag IN t.tags)
AND CASE WHEN size($args.skipped) > 0 THEN NOT (t.id IN $args.skipped OR t.ref IN $args.skipped)
  ELSE true END
AND CASE WHEN $args.category IS NULL THEN true ELSE t.category = $args.category END
