"""Gives package managers and git what they expect in a home folder that they cannot use.

The caches are the sandbox's own. The user's hold programs that they later run unconfined.
"""

import os
import re
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path

from piyaz_gql.runner.sandbox.policy import Mode, Policy, entries, real
from piyaz_gql.runner.sandbox.secrets import without_credentials

_CACHE_VARIABLES = """
    BUN_INSTALL_CACHE_DIR CARGO_HOME COREPACK_HOME DENO_DIR GOCACHE GOMODCACHE GOPATH
    GRADLE_USER_HOME NUGET_PACKAGES PIP_CACHE_DIR POETRY_CACHE_DIR UV_CACHE_DIR XDG_CACHE_HOME
    XDG_STATE_HOME YARN_CACHE_FOLDER YARN_GLOBAL_FOLDER npm_config_cache npm_config_devdir
""".split()
_TEMPORARY_VARIABLES = "TMPDIR TMP TEMP XDG_RUNTIME_DIR CLAUDE_CODE_TMPDIR".split()
# Settings that name a mirror, and may hold its password: the variable, and the usual places.
_SETTINGS = {
    "NPM_CONFIG_USERCONFIG": [".npmrc"],
    "PIP_CONFIG_FILE": [
        ".config/pip/pip.conf",
        "Library/Application Support/pip/pip.conf",
        ".pip/pip.conf",
    ],
    "UV_CONFIG_FILE": [".config/uv/uv.toml"],
    "GOENV": [".config/go/env", "Library/Application Support/go/env"],
}
# No variable leads to a copy of these. Git has one, but libgit2, which Cargo uses, ignores it.
_SETTINGS_WITHOUT_A_VARIABLE = """
    .bunfig.toml .condarc .config/git/config .gitconfig .m2/settings.xml .yarnrc .yarnrc.yml
""".split()
_GIT_SETTINGS = (
    r"^(user\.(name|email)|core\.(autocrlf|eol|ignorecase)|filter\.lfs\..*|init\.defaultbranch"
    r"|safe\.directory|http\.(sslcainfo|sslcapath)|url\.[^@]*\.insteadof)$"
)


class Tools:
    def __init__(self, home: Path, cache: Path, environment: Mapping[str, str]) -> None:
        self._home, self._cache, self._environment = home, cache, environment
        self._variables: dict[str, str] = {}

    def settings_with_credentials(self) -> list[Path]:
        """To hide, even where the folder above them may be read."""
        usual = [*chain(*_SETTINGS.values()), *_SETTINGS_WITHOUT_A_VARIABLE, ".cargo/config.toml"]
        paths = [self._home / name for name in usual if os.access(self._home / name, os.R_OK)]
        texts = {path: os.fsdecode(path.read_bytes()) for path in paths if path.is_file()}
        return [path for path, text in texts.items() if without_credentials(text) != text]

    def prepare(self, policy: Policy) -> None:
        """Commands can write inside each cache, but not the folder that holds them."""
        self._cache.mkdir(mode=0o700, parents=True, exist_ok=True)
        policy.allow(Mode.READ, [self._cache])
        self._variables = {name: str(self._new_cache(name, policy)) for name in _CACHE_VARIABLES}
        self._variables["GIT_CONFIG_GLOBAL"] = str(self._save("gitconfig", self._git_settings()))
        self._share_downloads(policy)
        self._share_settings(policy)

    def variables(self, temporary: Path) -> dict[str, str]:
        java = f"-Djava.io.tmpdir={temporary}"  # Java does not read TMPDIR
        maven = self._environment.get("MAVEN_OPTS", ""), java
        gradle = self._environment.get("GRADLE_OPTS", ""), java
        return self._variables | {
            **dict.fromkeys(_TEMPORARY_VARIABLES, str(temporary)),
            "MAVEN_OPTS": " ".join([*maven, f"-Dmaven.repo.local={self._cache / 'maven'}"]).strip(),
            "GRADLE_OPTS": " ".join(gradle).strip(),
        }

    def _new_cache(self, name: str, policy: Policy) -> Path:
        folder = self._cache / name.lower()
        folder.mkdir(exist_ok=True)
        policy.allow(Mode.WRITE, [folder])
        return folder

    def _share_downloads(self, policy: Policy) -> None:
        """What the user has installed is used as it is. Otherwise it is fetched into a cache."""
        self._new_cache("maven", policy)
        for name, usual in (
            ("UV_PYTHON_INSTALL_DIR", ".local/share/uv/python"),
            ("PLAYWRIGHT_BROWSERS_PATH", ".cache/ms-playwright"),
            ("PUPPETEER_CACHE_DIR", ".cache/puppeteer"),
        ):
            if name not in self._environment:
                has_some = any(
                    not entry.name.startswith(".") for entry in entries(self._home / usual)
                )
                folder = self._home / usual if has_some else self._new_cache(name, policy)
                self._variables[name] = str(folder)

    def _share_settings(self, policy: Policy) -> None:
        for name, usual in _SETTINGS.items():
            named = self._environment.get(name)
            paths = [Path(named)] if named else [self._home / place for place in usual]
            for path in filter(os.path.isfile, paths):
                if (shared := self._share(path, policy)) != path:
                    self._variables[name] = str(shared)
                break
        for path in filter(os.path.isfile, (self._home / n for n in _SETTINGS_WITHOUT_A_VARIABLE)):
            self._share(path, policy)
        cargo = Path(self._environment.get("CARGO_HOME") or self._home / ".cargo", "config.toml")
        link = Path(self._variables["CARGO_HOME"], "config.toml")
        link.unlink(missing_ok=True)
        if os.path.isfile(cargo):
            with suppress(FileExistsError):  # another runner's
                link.symlink_to(self._share(cargo, policy))

    def _share(self, path: Path, policy: Policy) -> Path:
        """The file itself, or a copy without the credentials that it holds."""
        text = os.fsdecode(path.read_bytes())
        cleaned = without_credentials(text)
        if cleaned == text or policy.mode(real(path)) >= Mode.READ:
            policy.allow(Mode.READ, [path])
            return path
        return self._save(f"{path.parent.name}-{path.name}", cleaned)

    def _git_settings(self) -> str:
        command = ["git", "config", "--global", "--includes", "-z", "--get-regexp", _GIT_SETTINGS]
        found = subprocess.run(command, env=self._environment, capture_output=True, cwd="/")
        lines = ["[credential]", "helper ="]  # an empty one cancels the system's
        for entry in filter(None, os.fsdecode(found.stdout).split("\0")):
            key, _, value = entry.partition("\n")
            section, _, rest = key.partition(".")
            inner, _, name = rest.rpartition(".")
            lines.append(f"[{section} {_quoted(inner)}]" if inner else f"[{section}]")
            lines.append(f"{name} = {_quoted(value)}")
        return "\n".join(lines) + "\n"

    def _save(self, name: str, text: str) -> Path:
        """In one step, since another runner's commands may be reading it."""
        draft = self._cache / f"{name}.{os.getpid()}"
        draft.write_bytes(os.fsencode(text))
        return draft.replace(self._cache / name)


def _quoted(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text).replace("\n", r"\n") + '"'
