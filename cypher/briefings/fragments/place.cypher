// Where the task `d` comes in its list: by `first` and then by number, as one value to sort by.
{{first}} * 4294967296 + d.number
