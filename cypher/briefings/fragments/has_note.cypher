// Whether somebody wrote a note on the relationship `of`. The pattern is slow, so it goes last.
({{of}}.note IS NOT NULL AND NOT {{of}}.note IN $args.stock_notes
 AND NOT ({{of}}.note STARTS WITH 'I' AND {{of}}.note =~ $args.made_up_note))
