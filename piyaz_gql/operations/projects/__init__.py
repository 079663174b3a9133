"""Projects as a whole: their settings, rules and history."""
