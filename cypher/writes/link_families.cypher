// For tasks that were stored in batches: first all the children, and then all the parents.
{{families}}
