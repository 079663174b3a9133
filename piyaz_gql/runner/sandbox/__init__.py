"""Confines the commands that the runner starts: agents, reviewers, setup, checks and teardown."""

from piyaz_gql.runner.sandbox.options import Access, SandboxOptions
from piyaz_gql.runner.sandbox.sandbox import Launch, Sandbox, open_sandbox
from piyaz_gql.runner.sandbox.secrets import secrets_in

__all__ = ["Access", "Launch", "Sandbox", "SandboxOptions", "open_sandbox", "secrets_in"]
