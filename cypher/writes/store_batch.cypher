// Stores records whose states are worked out already: a batch of an import or of a migration.
{{stored}}
