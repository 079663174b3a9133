// How much text the list of values `of` holds, with that of lists inside it.
reduce(total = 0, value IN {{of}} | total + CASE
  WHEN value IS :: STRING NOT NULL THEN size(value)
  WHEN value IS :: LIST<STRING> NOT NULL THEN reduce(sum = 0, text IN value | sum + size(text))
  ELSE 0 END)
