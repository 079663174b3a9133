"""Git: the user's repository, the runner's own, the remote and the branches."""
