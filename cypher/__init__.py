"""Every Cypher statement, one to a file. Each takes its values in one map, `$args`."""
