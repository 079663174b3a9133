"""A real Gitea on loopback, and what people do on it."""

import os
import subprocess
from contextlib import contextmanager, suppress

import httpx

from support.client import unique
from support.servers import eventually, free_port

_PASSWORD = "made-up-password"
_SETTINGS = """
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
[api]
MAX_RESPONSE_ITEMS = 2
[indexer]
ISSUE_INDEXER_TYPE = db
[oauth2]
ENABLED = false
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
"""


@contextmanager
def running_gitea(folder):
    """Its pages hold two items, so that every list has several."""
    port = free_port()
    (folder / "app.ini").write_text(_SETTINGS.format(port=port))
    gitea = ["gitea", "--work-path", folder, "--config", folder / "app.ini"]
    with (folder / "output").open("w") as output:
        place = {"cwd": folder, "env": {"PATH": os.environ["PATH"], "HOME": folder}}
        place |= {"stdout": output, "stderr": output}
        login = "--username", "boss", "--password", _PASSWORD, "--email", "boss@example.com"
        subprocess.run([*gitea, "migrate"], check=True, **place)
        subprocess.run([*gitea, "admin", "user", "create", "--admin", *login], check=True, **place)
        with (
            subprocess.Popen([*gitea, "web"], **place) as process,
            httpx.Client(base_url=f"http://127.0.0.1:{port}/api/v1", timeout=60) as http,
        ):
            try:
                eventually(lambda: process.poll() is not None or _answers(http))
                assert process.poll() is None, (folder / "output").read_text()
                yield Gitea(http)
            finally:
                process.kill()


def _answers(http):
    with suppress(httpx.TransportError):
        return http.get("/version").is_success
    return False


class Gitea:
    """Ada owns the repositories, Wes can write to them, and Sam is a stranger."""

    def __init__(self, http):
        self.http = http
        self.tokens = {name: self._new_user(name) for name in ("ada", "wes", "sam")}

    def _new_user(self, name):
        user = {"username": name, "password": _PASSWORD, "email": f"{name}@example.com"}
        user["must_change_password"] = False
        self.http.post("/admin/users", json=user, auth=("boss", _PASSWORD)).raise_for_status()
        token = {"name": "tests", "scopes": ["all"]}
        return self.http.post(f"/users/{name}/tokens", json=token, auth=(name, _PASSWORD)).json()[
            "sha1"
        ]

    def attempt(self, who, method, path, **body):
        headers = {"Authorization": f"token {self.tokens[who]}"}
        return self.http.request(method, path, json=body or None, headers=headers)

    def call(self, who, method, path, **body):
        response = self.attempt(who, method, path, **body)
        assert response.is_success, response.text
        return response.json() if response.content else None


class GiteaRepository:
    flags = ()

    def __init__(self, gitea):
        self.gitea, self.token = gitea, gitea.tokens["ada"]
        name = unique("shop").lower()
        self.name = f"ada/{name}"
        gitea.call("ada", "POST", "/user/repos", name=name, default_branch="main")
        self._call("ada", "PUT", "/collaborators/wes", permission="write")
        self.remote = (
            f"http://ada:{self.token}@{gitea.http.base_url.netloc.decode()}/{self.name}.git"
        )
        self.variables = {"GITEA_TOKEN": self.token}
        self._labels = {}

    def _call(self, who, method, path, **body):
        return self.gitea.call(who, method, f"/repos/{self.name}{path}", **body)

    def is_ready(self):
        """It notices the first push in the background."""
        return not self._call("ada", "GET", "")["empty"]

    def pull(self, number):
        response = self.gitea.attempt("ada", "GET", f"/repos/{self.name}/pulls/{number}")
        return response.json() if response.is_success else None

    def edit(self, number, **changes):
        self._call("ada", "PATCH", f"/pulls/{number}", **changes)

    def report(self, commit, name, state, text=""):
        self._call(
            "ada", "POST", f"/statuses/{commit}", context=name, state=state, description=text
        )

    def review(self, who, number, text="", verdict="COMMENT", **on_lines):
        """`on_lines` is by file: a line's number and a text."""
        lines = [{"path": p, "new_position": n, "body": body} for p, (n, body) in on_lines.items()]
        self._call(
            who, "POST", f"/pulls/{number}/reviews", body=text, event=verdict, comments=lines
        )

    def squash(self, number, delete_branch=False):
        path, how = f"/repos/{self.name}/pulls/{number}/merge", {"Do": "squash"}
        how["delete_branch_after_merge"] = delete_branch
        eventually(lambda: self.gitea.attempt("ada", "POST", path, **how).is_success, 60)

    def open_issue(self, who, title, body="", labels=()):
        number = self._call(who, "POST", "/issues", title=title, body=body)["number"]
        for label in labels:
            if label not in self._labels:
                self._labels[label] = self._call(
                    "ada", "POST", "/labels", name=label, color="#000000"
                )
            self._call(
                "ada", "POST", f"/issues/{number}/labels", labels=[self._labels[label]["id"]]
            )
        return number

    def edit_issue(self, who, number, **changes):
        self._call(who, "PATCH", f"/issues/{number}", **changes)

    def issue_state(self, number):
        return self._call("ada", "GET", f"/issues/{number}")["state"]
