// Where a task comes in its list: by `first` and then by its `number`, as one value to sort by.
{{first}} * 4294967296 + {{number}}
