// A page of tasks, most urgent first.
{{tasks_in_order by=rank}}
