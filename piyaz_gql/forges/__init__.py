"""GitHub, Gitea and Forgejo: one pull request for a project's work, and a repository's issues."""

from piyaz_gql.forges.discovery import open_forge
from piyaz_gql.forges.forge import Forge
from piyaz_gql.forges.keeper import News, PullRequestKeeper
from piyaz_gql.forges.remote_branches import RemoteBranches

__all__ = ["Forge", "News", "PullRequestKeeper", "RemoteBranches", "open_forge"]
