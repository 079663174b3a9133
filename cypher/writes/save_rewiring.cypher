// As save_changes, for a write that also removes something or changes a family.
{{removed}}
{{stored}}
{{families}}
{{refreshed}}
{{accounted}}
