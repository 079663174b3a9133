"""One claim each: building a task, or reviewing one."""
