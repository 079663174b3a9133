// Comes after every migration: statements name their indexes, which must be online by then.
CALL db.awaitIndexes(3600)
