"""Finds the forge behind a remote, and the token that may be sent to it."""

import os
import re
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from piyaz_gql.client import ExitCode, Failure
from piyaz_gql.client.address import is_this_machine
from piyaz_gql.forges.forge import Forge
from piyaz_gql.forges.gitea import Gitea
from piyaz_gql.forges.github import GitHub
from piyaz_gql.forges.rest import ForgeRefused, Rest

KINDS = "github", "gitea", "forgejo"
_GITHUB_HOSTS = {"github.com", "www.github.com", "ssh.github.com", "api.github.com"}
_GITHUB_HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
_AS_SCP_WRITES_IT = re.compile(r"(?:[^/@]+@)?(?P<host>[^/:]+):(?!//)(?P<path>.*)")


@dataclass(frozen=True)
class Address:
    site: str | None  # None for a remote that is a folder
    repository: str


def parse_remote(remote_url: str) -> Address:
    """Its messages never quote the address, which may hold a password."""
    if short := _AS_SCP_WRITES_IT.fullmatch(remote_url):
        remote_url = f"ssh://{short['host']}/{short['path']}"
    try:
        parts = urlsplit(remote_url)
        *prefix, owner, name = filter(None, parts.path.rstrip("/").removesuffix(".git").split("/"))
    except ValueError:
        raise _usage("The remote's address does not end in OWNER/REPOSITORY.") from None
    repository = unquote(f"{owner}/{name}")
    if parts.scheme in ("http", "https"):
        site = "/".join([f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}", *prefix])
        return Address(site, repository)
    return Address(f"https://{parts.hostname}" if parts.hostname else None, repository)


def open_forge(
    remote_url: str, kind: str | None, forge_url: str | None, *, is_users_choice: bool = True
) -> Forge:
    """Without `is_users_choice`, only the repository's piyaz.toml asked for a forge.

    A cloned repository must not be able to collect a token at the host that it came from.
    """
    if kind is not None and kind not in KINDS:
        raise _usage(f"--forge is one of {', '.join(KINDS)}.")
    address = parse_remote(remote_url)
    if not (site := _checked(forge_url) if forge_url else address.site):
        raise _usage("The remote is a folder. Name its forge with --forge and --forge-url.")
    host = urlsplit(site).hostname or ""
    if not forge_url and site.startswith("http:") and not is_this_machine(host):
        raise _usage(
            f"A token would go to {host} unencrypted. If so be it, add --forge-url {site}."
        )
    is_github = host in _GITHUB_HOSTS or host == os.environ.get("GH_HOST")
    if kind == "github" or (not kind and (is_github or site.endswith("/api/v3"))):
        if not (is_github or forge_url):
            raise _usage(f"To send a GitHub token to {host}, add --forge-url {site}/api/v3.")
        return _github(site if forge_url else f"{site}/api/v3", host, address.repository)
    if not (forge_url or is_users_choice):
        raise _usage(f"To send GITEA_TOKEN to {host}, pass --pr, or --forge-url {site}.")
    api = f"{site.removesuffix('/api/v1')}/api/v1"
    if not kind and not _is_gitea(api):
        raise _usage(f"{host} is not known as GitHub, Gitea or Forgejo. Say so with --forge.")
    if not (token := os.environ.get("GITEA_TOKEN")):
        raise Failure(f"Put a token for {host} in GITEA_TOKEN.", ExitCode.DENIED)
    return Gitea(Rest(api, _authorization(token)), address.repository)


def _github(api: str, host: str, repository: str) -> Forge:
    if host in _GITHUB_HOSTS:
        api, host = "https://api.github.com", "github.com"
    if not (token := os.environ.get("GH_TOKEN") or _token_from_gh(host)):
        message = f"Put a token for {host} in GH_TOKEN, or sign in with `gh auth login`."
        raise Failure(message, ExitCode.DENIED)
    return GitHub(Rest(api, _GITHUB_HEADERS | _authorization(token)), repository)


def _authorization(token: str) -> dict[str, str]:
    if not re.fullmatch(r"[!-~]+", token := token.strip()):
        raise _usage("The forge's token holds characters that no token has.")
    return {"Authorization": f"Bearer {token}"}


def _token_from_gh(host: str) -> str:
    with suppress(OSError, subprocess.SubprocessError):
        command = ["gh", "auth", "token", "--hostname", host]
        return subprocess.run(
            command, capture_output=True, text=True, timeout=30, check=True
        ).stdout
    return ""


def _is_gitea(api: str) -> bool:
    """Asked without the token. One that shows nothing to strangers says so in its own words."""
    try:
        answer = Rest(api, {}).get("/version")
    except ForgeRefused as refusal:
        return "signed in user" in str(refusal)
    return isinstance(answer, dict) and "version" in answer


def _checked(forge_url: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(forge_url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"
    raise _usage("--forge-url must look like https://git.example.com.")


def _usage(message: str) -> Failure:
    return Failure(message, ExitCode.USAGE)
