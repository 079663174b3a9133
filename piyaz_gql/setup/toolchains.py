"""Tells from a repository's files how to install its dependencies, and how to test it."""

import json
import re
import shlex
import shutil
import tomllib
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

_OLD_NYC = re.compile(r"[~^=]?(\d|1[0-4])\b")  # before version 15, it writes in the home folder
_TEST_GROUPS = ("test", "tests", "testing", "dev")
_GROUP_FILES = (
    *("requirements-{}.txt", "requirements_{}.txt", "requirements/{}.txt"),
    *("{}-requirements.txt", "{}/requirements.txt"),
)
_PYTHON_TEST = re.compile(r"(^|/)(test_[^/]*|[^/]*_test)\.py$")


class Commands(NamedTuple):
    setup: str | None = None
    check: str | None = None


@dataclass(frozen=True)
class Repository:
    top: Path
    files: Collection[str]  # those that git tracks, since an agent's folder has no others

    def has(self, *names: str) -> bool:
        return any(name in self.files for name in names)

    def text(self, name: str) -> str:
        with suppress(OSError):
            return (self.top / name).read_text("utf-8-sig", "replace") if self.has(name) else ""
        return ""

    def table(self, name: str, *keys: str) -> dict[str, Any]:
        """A table of a TOML or JSON file; empty if it is absent or malformed."""
        with suppress(ValueError, LookupError, TypeError):
            found = (json if name.endswith(".json") else tomllib).loads(self.text(name))
            for key in keys:
                found = found[key]
            return found if isinstance(found, dict) else {}
        return {}


def detect(repository: Repository) -> Commands:
    """Every language that has tests is checked. A Makefile counts only where none has."""
    found = [detector(repository) for detector in (_python, _node, _cargo, _go)]
    found = [it for it in found if it.check] or [*found, _make(repository)]
    setups, checks = [it.setup for it in found], [it.check for it in found]
    return Commands(*(" && ".join(filter(None, parts)) or None for parts in (setups, checks)))


def _python(repository: Repository) -> Commands:
    has_tests = any(map(_PYTHON_TEST.search, repository.files))
    extra = _test_group(repository.table("pyproject.toml", "project", "optional-dependencies"))
    group = _test_group(repository.table("pyproject.toml", "dependency-groups"))
    if repository.has("uv.lock") and shutil.which("uv"):
        options = "--frozen" + (f" --extra {extra}" if extra else "")
        options += f" --group {group}" if group not in (None, "dev") else ""
        has_pytest = 'name = "pytest"' in repository.text("uv.lock")
        check = f"uv run {options}{'' if has_pytest else ' --with pytest'} python -m pytest"
        return Commands(f"uv sync {options}", check if has_tests else None)

    wanted = [f"-r {name}" for name in _requirements_files(repository)]
    pyproject = repository.table("pyproject.toml")
    if repository.has("setup.py") or pyproject.keys() & {"project", "build-system"}:
        wanted.append(f"-e {shlex.quote(f'.[{extra}]' if extra else '.')}")
    if not wanted:
        return Commands()
    steps = ["python3 -m venv .venv", "echo '*' > .venv/.gitignore"]
    if group:
        steps.append(".venv/bin/pip install -q 'pip>=25.1'")  # the first that reads groups
        wanted.append(f"--group {group}")
    steps.append(f".venv/bin/pip install -q {' '.join(wanted + ['pytest'] * has_tests)}")
    return Commands(" && ".join(steps), ".venv/bin/python -m pytest" if has_tests else None)


def _test_group(groups: Collection[str]) -> str | None:
    return next((name for name in _TEST_GROUPS if name in groups), None)


def _requirements_files(repository: Repository) -> list[str]:
    for_tests = (shape.format(name) for name in _TEST_GROUPS for shape in _GROUP_FILES)
    names = ["requirements.txt", next(filter(repository.has, for_tests), "")]
    return list(filter(repository.has, names))


def _node(repository: Repository) -> Commands:
    if not repository.has("package.json") or repository.has("yarn.lock", "bun.lock", "bun.lockb"):
        return Commands()
    manager = str(repository.table("package.json").get("packageManager"))
    if repository.has("pnpm-lock.yaml"):
        tool, setup = "pnpm", "pnpm install --frozen-lockfile"
    elif manager.startswith("pnpm@"):
        tool, setup = "pnpm", "pnpm install --no-lockfile"
    elif repository.has("package-lock.json", "npm-shrinkwrap.json"):
        tool, setup = "npm", "npm ci"
    else:
        tool, setup = "npm", "npm install --no-package-lock"
    script = str(repository.table("package.json", "scripts").get("test", ""))
    has_tests = script and "no test specified" not in script  # as `npm init` leaves it
    variables = "CI=true"  # so that test runners end, and do not watch for changes
    if _OLD_NYC.match(str(repository.table("package.json", "devDependencies").get("nyc"))):
        variables += ' HOME="${TMPDIR:-/tmp}"'
    return Commands(setup, f"{variables} {tool} test" if has_tests else None)


def _cargo(repository: Repository) -> Commands:
    if not repository.has("Cargo.toml"):
        return Commands()
    is_workspace = "workspace" in repository.table("Cargo.toml")
    return Commands("cargo fetch", "cargo test" + " --workspace" * is_workspace)


def _go(repository: Repository) -> Commands:
    return Commands("go mod download", "go test ./...") if repository.has("go.mod") else Commands()


def _make(repository: Repository) -> Commands:
    text = "\n".join(map(repository.text, ("GNUmakefile", "makefile", "Makefile")))
    for target in ("check", "test"):
        if re.search(rf"^([\w.-]+ +)*{target}( +[\w.-]+)* *:(?!=)", text, re.MULTILINE):
            return Commands(check=f"make {target}")
    return Commands()
