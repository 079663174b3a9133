// Saves what an everyday write has staged. Any part may be absent.
{{stored}}
{{refreshed}}
{{accounted}}
