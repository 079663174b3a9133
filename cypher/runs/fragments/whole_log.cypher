// The stored log of the run `of`; null if it has none.
CASE WHEN {{of}}.log IS NULL THEN {{of}}.log_tail ELSE {{of}}.log + coalesce({{of}}.log_tail, '') END
