// These stored `fields` of the node or map `of`, with those in $args.long cut to $args.cap characters.
[field IN {{fields}} |
 CASE WHEN field IN $args.long THEN left({{of}}[field], $args.cap) ELSE {{of}}[field] END]
