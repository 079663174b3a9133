"""A checkout whose remote is on a real Gitea, or on a stand-in for GitHub."""

import os
import shutil
import subprocess

import pytest
from support.commands import Cli
from support.gitea import GiteaRepository, running_gitea
from support.github import github_repository
from support.servers import eventually

from piyaz_gql.client import Client, Failure
from piyaz_gql.forges import PullRequestKeeper, RemoteBranches, open_forge


@pytest.fixture(scope="session")
def gitea(tmp_path_factory):
    if not shutil.which("gitea"):
        pytest.skip("gitea is not installed")
    with running_gitea(tmp_path_factory.mktemp("gitea")) as gitea:
        yield gitea


@pytest.fixture(params=["gitea", "github"])
def hosted(request, tmp_path):
    if request.param == "gitea":
        yield GiteaRepository(request.getfixturevalue("gitea"))
    elif not shutil.which("npm"):
        pytest.skip("npm, which fetches GitHub's description, is not installed")
    else:
        with github_repository(tmp_path / "github") as repository:
            yield repository


class Team:
    """Lands work by hand, as the runner would."""

    def __init__(self, api, project, hosted, checkout):
        self.api, self.project, self.hosted, self.checkout = api, project, hosted, checkout
        self.target = f"piyaz/{project}"
        self.cli = Cli(api.url, api.token, checkout)
        checkout.mkdir()
        self.git("init", "-q", "-b", "main")
        self.git("config", "user.name", "Ada")
        self.git("config", "user.email", "ada@example.com")
        self.git("commit", "--allow-empty", "-m", "First")
        self.git("remote", "add", "origin", hosted.remote)
        self.git("push", "-u", "origin", "main")
        self.git("switch", "-c", self.target)
        eventually(hosted.is_ready)

    def git(self, *arguments, stdin=""):
        run = {"cwd": self.checkout, "input": stdin, "capture_output": True, "text": True}
        if (done := subprocess.run(["git", *arguments], **run)).returncode:
            raise Failure(done.stderr)
        return done.stdout.strip()

    def land(self, ref=None, file=None, push=True, **fields):
        ref = ref or self.api.new_task(self.project, **fields)
        with (self.checkout / (file or ref)).open("a") as lines:
            lines.write(f"{ref}\n")
        self.git("add", "--all")
        self.git("commit", "-m", f"{ref}: work\n\nTask: {ref}")
        self.api.update(ref, status="DONE", landedCommit=self.head())
        if push:
            self.git("push", "origin", self.target)
        return ref

    def head(self):
        return self.git("rev-parse", self.target)

    def keeper(self):
        _, kind, _, url = self.hosted.flags or [None] * 4
        forge = open_forge(self.hosted.remote, kind, url)
        branches = RemoteBranches(self.git, "origin", self.target, "main")
        return PullRequestKeeper(
            Client(self.api.url, self.api.token), self.project, forge, branches
        )

    def sync(self):
        """With a new keeper each time, since nothing may depend on its memory."""
        news = self.keeper().sync()
        assert not news.failure
        return news

    def task(self, ref, select):
        return self.api.query(f"query($id: ID!) {{ task(id: $id) {{ {select} }} }}", id=ref)["task"]

    def tasks(self, select):
        document = f"query($id: ID!) {{ project(id: $id) {{ tasks {{ nodes {{ {select} }} }} }} }}"
        return self.api.query(document, id=self.project)["project"]["tasks"]["nodes"]


@pytest.fixture
def team(api, project, hosted, tmp_path, monkeypatch):
    settings = {"GIT_CONFIG_GLOBAL": os.devnull, "XDG_CONFIG_HOME": str(tmp_path / "config")}
    for name, value in (hosted.variables | settings).items():
        monkeypatch.setenv(name, value)
    return Team(api, project, hosted, tmp_path / "checkout")
