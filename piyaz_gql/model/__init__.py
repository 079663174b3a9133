"""Records, enums, errors, limits and rules. No I/O."""
