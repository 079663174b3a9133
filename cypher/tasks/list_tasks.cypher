// A page of tasks, by number.
{{tasks_in_order by=number}}
