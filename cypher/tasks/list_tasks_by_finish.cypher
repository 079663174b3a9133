// A page of tasks, last finished first.
{{tasks_in_order by=finished_order}}
