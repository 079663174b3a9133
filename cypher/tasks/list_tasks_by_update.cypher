// A page of tasks, last updated first.
{{tasks_in_order by=updated_order}}
