"""A stand-in for one repository on GitHub, with the same actions for people as `support.gitea`."""

import json
import subprocess
import traceback
from contextlib import contextmanager
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count
from threading import Thread
from urllib.parse import parse_qsl, urlsplit

from support.github_description import Operation

_PAGE = 2  # so that every list has several
_PERMISSIONS = {"ada": "admin", "wes": "write", "sam": "read"}


@contextmanager
def serving(answer, port=0):
    """`answer(request)` gives the status, the body and the headers."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.body = json.loads(
                self.rfile.read(int(self.headers["Content-Length"] or 0)) or "null"
            )
            status, body, headers = answer(self)
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        do_POST = do_PATCH = do_GET

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", port), Handler) as server:
        Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def github_repository(folder):
    repository = GitHubRepository(folder)
    with serving(repository.answer) as url:
        repository.flags = "--forge", "github", "--forge-url", url
        yield repository
    assert not repository.violations, repository.violations[0]


def _now():
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class GitHubRepository:
    name, token = "ada/shop", "made-up-github-token"

    def __init__(self, folder):
        self.remote = str(folder / "ada/shop.git")
        self.variables = {"GH_TOKEN": self.token}
        self.violations, self.pulls, self.issues = [], {}, {}
        self.reviews, self.comments, self.statuses, self.check_runs = [], [], [], []
        self._numbers, self._ids = count(1), count(100)
        subprocess.run(["git", "init", "-q", "--bare", "-b", "main", self.remote], check=True)

    def _git(self, *arguments):
        who = "-c", "user.name=Ada", "-c", "user.email=ada@example.com"
        return subprocess.check_output(
            ["git", "-C", self.remote, *who, *arguments], text=True
        ).strip()

    def answer(self, request):
        url = urlsplit(request.path)
        query, headers = dict(parse_qsl(url.query)), {}
        try:
            assert request.headers["Authorization"] == f"Bearer {self.token}"
            operation = Operation(request.command, url.path)
            operation.check_request(query, request.body)

            def paged(items):
                end = int(query.get("page", 1)) * _PAGE
                if len(items) > end:
                    headers["Link"] = '<https://api.github.invalid/next>; rel="next"'
                return items[end - _PAGE : end]

            words = url.path.removeprefix(f"/repos/{self.name}").split("/")[1:]
            status, value = self._route(request.command, words, query, request.body, paged)
            return status, operation.reply(status, value), headers
        except Exception:
            self.violations.append(f"{request.path}: {traceback.format_exc()[-2000:]}")
            return 400, {"message": self.violations[-1]}, {}

    def _route(self, method, words, query, body, paged):
        def of(items, key):
            return paged([item for owner, item in items if str(owner) == key])

        match method, words:
            case "GET", []:
                return 200, {"full_name": self.name}
            case "GET", ["pulls"]:
                pulls = [self.pull(number) for number in reversed(self.pulls)]
                wanted = query["state"], query["head"]
                return 200, paged(
                    [it for it in pulls if (it["state"], it["head"]["label"]) == wanted]
                )
            case "POST", ["pulls"]:
                return 201, self.open_pull(**body)
            case "PATCH", ["pulls", number]:
                self.edit(int(number), **body)
                return 200, self.pull(int(number))
            case "GET", ["pulls", number, "reviews"]:
                return 200, of(self.reviews, number)
            case "GET", ["pulls", number, "comments"]:
                return 200, of(self.comments, number)
            case "GET", ["commits", commit, "status"]:
                return 200, {"statuses": of(self.statuses, commit)}
            case "GET", ["commits", commit, "check-runs"]:
                return 200, {"check_runs": of(self.check_runs, commit)}
            case "GET", ["check-runs", _, "annotations"]:
                return 200, [{"path": "cart.py", "start_line": 3, "message": "No such name"}]
            case "GET", ["collaborators", login, "permission"]:
                return 200, {"permission": _PERMISSIONS[login]}
            case "GET", ["issues"]:
                return 200, paged([it for it in self.issues.values() if it["state"] == "open"])

    def is_ready(self):
        return bool(self._git("branch"))

    def open_pull(self, head, base, title, body):
        number = self.open_issue("ada", title)
        links = dict.fromkeys(("diff_url", "html_url", "patch_url", "url"))
        self.issues[number]["pull_request"] = links
        self.pulls[number] = {
            "number": number,
            "state": "open",
            "title": title,
            "body": body,
            "html_url": f"https://github.invalid/{self.name}/pull/{number}",
            "updated_at": _now(),
            "head": {"ref": head, "label": f"ada:{head}", "repo": {"id": 1}},
            "base": {"ref": base, "repo": {"id": 1}},
        }
        return self.pull(number)

    def pull(self, number):
        if (pull := self.pulls.get(number)) and pull["state"] == "open":
            pull["head"]["sha"] = self._git("rev-parse", pull["head"]["ref"])
            self._git("update-ref", f"refs/pull/{number}/head", pull["head"]["sha"])
        return pull

    def edit(self, number, **changes):
        closed_at = _now() if changes.get("state") == "closed" else None
        self.pull(number).update(changes, updated_at=_now(), closed_at=closed_at)

    def report(self, commit, name, state, text=""):
        self.statuses.append((commit, {"context": name, "state": state, "description": text}))

    def finish_check_run(self, commit, name, conclusion):
        output = {"title": "1 error", "summary": "In the cart", "annotations_count": 1}
        run = {"id": next(self._ids), "name": name, "conclusion": conclusion, "output": output}
        self.check_runs.append((commit, run))

    def review(self, who, number, text="", verdict="COMMENT", **on_lines):
        def said(body):
            return {"id": next(self._ids), "user": {"login": who}, "body": body}

        state = {"COMMENT": "COMMENTED", "REQUEST_CHANGES": "CHANGES_REQUESTED"}.get(
            verdict, verdict
        )
        self.reviews.append((number, review := said(text) | {"state": state}))
        for path, (line, body) in on_lines.items():
            place = {"path": path, "original_line": line, "pull_request_review_id": review["id"]}
            place["original_commit_id"] = self.pull(number)["head"]["sha"]
            self.comments.append((number, said(body) | place))

    def squash(self, number, delete_branch=False):
        head = self.pull(number)["head"]
        tree = self._git("merge-tree", "--write-tree", "main", head["sha"])
        self._git(
            "update-ref",
            "refs/heads/main",
            self._git("commit-tree", tree, "-p", "main", "-m", "All"),
        )
        self.edit(number, state="closed", merged_at=_now())
        if delete_branch:
            self._git("branch", "-D", head["ref"])

    def open_issue(self, who, title, body="", labels=()):
        number = next(self._numbers)
        self.issues[number] = {
            "number": number,
            "state": "open",
            "title": title,
            "body": body or None,
            "user": {"login": who},
            "labels": [{"name": name} for name in labels],
            "html_url": f"https://github.invalid/{self.name}/issues/{number}",
            "created_at": _now(),
        }
        return number

    def edit_issue(self, who, number, **changes):
        self.issues[number].update(changes)
