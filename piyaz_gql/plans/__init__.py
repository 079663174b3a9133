"""Plan files: reading YAML as it was typed, and finding what a project has of one already."""
