// Whether `t` passes a claim's own filter.
all(tag IN $args.tags WHERE tag IN t.tags)
AND CASE WHEN $args.category IS NULL THEN true ELSE t.category = $args.category END
