// The terms of a random share of a project's finished tasks. Only those are read beyond the index.
UNWIND ['DONE', 'CANCELLED'] AS state
{{in_state is=state}}
WITH t WHERE rand() < $args.share
RETURN collect(t.likeness) AS sample
