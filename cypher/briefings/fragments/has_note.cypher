// Whether somebody wrote a note on the relationship `of`. The pattern is slow, so it goes last.
any(note IN [{{of}}.note] WHERE note IS NOT NULL AND NOT note IN $args.stock_notes
    AND NOT (note STARTS WITH 'I' AND note =~ $args.made_up_note))
