"""From a task's neighbourhood to sections, through the budget, to Markdown. No I/O."""
