"""The folders in which agents, reviewers and checks run."""
