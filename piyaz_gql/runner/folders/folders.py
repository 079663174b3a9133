"""A folder for each attempt, review and check, from its making to its teardown."""

import os
import secrets
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from pydantic import BaseModel

from piyaz_gql.runner.folders import submodules
from piyaz_gql.runner.folders.clones import Clones
from piyaz_gql.runner.folders.editable import import_roots
from piyaz_gql.runner.folders.slots import Slot, take_slot
from piyaz_gql.runner.git.checkout import Checkout
from piyaz_gql.runner.git.command import Git, GitFailure
from piyaz_gql.runner.git.store import Store
from piyaz_gql.runner.home import Home, delete
from piyaz_gql.runner.logs import Log
from piyaz_gql.runner.processes import Exit, Processes
from piyaz_gql.runner.setbacks import Obstacle

OWN_FOLDER = ".piyaz-gql"  # for the report and the like; never committed


@dataclass(frozen=True, kw_only=True)
class FolderOptions:
    setup: str | None = None
    teardown: str | None = None
    copied: Sequence[str] = ()  # files of the checkout, relative to its top


class _Label(BaseModel):
    """Kept beside a folder, so that it can be torn down after a crash."""

    ref: str | None = None
    teardown: str | None = None
    variables: dict[str, str] = {}


@dataclass
class Folder:
    path: Path
    cwd: Path  # where commands run: the user's subfolder
    git: Git  # the runner's own, with an index that is kept outside the folder
    processes: Processes
    log: Log
    setup: str | None
    label: _Label
    slot: Slot | None = None

    @property
    def variables(self) -> Mapping[str, str]:
        return self.label.variables

    @property
    def own_folder(self) -> Path:
        return self.cwd / OWN_FOLDER

    @property
    def report(self) -> Path:
        return self.own_folder / "report.json"

    def set_up(self, cancel: Event, variables: Mapping[str, str] | None = None) -> Exit | None:
        """How it ended, if it failed."""
        ended = self.run_script(self.setup, cancel, variables) if self.setup else None
        return ended if ended and ended.problem else None

    def run_script(
        self, script: str, cancel: Event, variables: Mapping[str, str] | None = None
    ) -> Exit:
        """Setup, check and teardown are the only commands that go through a shell."""
        self.log.note(f"$ {script}")
        command, all_variables = ["/bin/sh", "-c", script], {**self.variables, **(variables or {})}
        return self.processes.run(command, self.path, self.log, cancel, all_variables, cwd=self.cwd)

    def hand_over(self, files: Mapping[str, bytes]) -> None:
        """Gives an agent its own folder, with files for it to read."""
        delete(self.own_folder)
        self.own_folder.mkdir(parents=True)
        # Gemini CLI will not read a file that git ignores.
        exceptions = "".join(f"!{name}\n" for name in (*files, self.report.name))
        (self.own_folder / ".gitignore").write_text(f"*\n{exceptions}")
        for name, content in files.items():
            (self.own_folder / name).write_bytes(content)


class Folders:
    def __init__(
        self,
        options: FolderOptions,
        checkout: Checkout,
        store: Store,
        home: Home,
        processes: Processes,
    ) -> None:
        self._options = options
        self._checkout = checkout
        self._store = store
        self._home = home
        self.processes = processes
        self._clones = Clones(checkout, store)
        self.copied = options.copied
        self._import_roots = import_roots(checkout.top, checkout.git.environment)
        self._clones.prepare()

    def open(
        self,
        ref: str | None,
        commit: str,
        log: Log,
        branch: str | None = None,
        other_branches: Mapping[str, str] | None = None,
    ) -> Folder:
        folder = self.at(self._home.folders / f"{ref or 'target'}-{secrets.token_hex(6)}", log)
        try:
            folder.slot = take_slot(self._home.slots)
            folder.path.mkdir()
            self._clones.make(folder.git, commit, branch, other_branches or {})
            submodules.fill(folder.git, self._checkout.git, self._clones)
            folder.cwd.mkdir(parents=True, exist_ok=True)
            for name in self.copied:
                if not os.path.lexists(folder.path / name):
                    (folder.path / name).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy2(self._checkout.top / name, folder.path / name)
            variables = self._variables(ref, folder.path, folder.slot)
            folder.label = _Label(ref=ref, teardown=self._options.teardown, variables=variables)
            _label_of(folder.path).write_text(folder.label.model_dump_json())
        except (GitFailure, OSError) as error:
            self.close(folder)
            raise Obstacle(f"A folder could not be made. {error}") from None
        return folder

    @contextmanager
    def scratch(self, ref: str | None, commit: str, log: Log) -> Iterator[Folder]:
        """Whatever is done in it is dropped."""
        folder = self.open(ref, commit, log)
        try:
            yield folder
        finally:
            self.close(folder)

    def at(self, path: Path, log: Log) -> Folder:
        """A folder that an earlier run may have left."""
        label = _Label()
        with suppress(OSError, ValueError):
            label = _Label.model_validate_json(_label_of(path).read_bytes())
        git = self._store.git.at(path, GIT_WORK_TREE=path, GIT_INDEX_FILE=f"{path}.index")
        cwd, setup = path / self._checkout.subfolder, self._options.setup
        return Folder(path, cwd, git, self.processes, log, setup, label)

    def close(self, folder: Folder) -> None:
        script = folder.label.teardown
        if script and folder.path.is_dir():
            folder.cwd = folder.cwd if folder.cwd.is_dir() else folder.path
            if (ended := folder.run_script(script, Event())).problem:
                folder.log.note(ended.explain(f"The teardown `{script}`"))
        for path in (_label_of(folder.path), folder.path, Path(f"{folder.path}.index")):
            delete(path)
        if folder.slot:
            folder.slot.free()

    def close_leftovers(self) -> None:
        for path in [path for path in self._home.folders.iterdir() if not path.suffix]:
            with self._home.new_log(None, "teardown") as log:
                self.close(self.at(path, log))
        for path in list(self._home.folders.iterdir()):
            delete(path)

    def _variables(self, ref: str | None, path: Path, slot: Slot) -> dict[str, str]:
        variables = {
            "PIYAZ_GQL_TASK": ref or "",
            "PIYAZ_GQL_CHECKOUT": str(self._checkout.top),
            "PIYAZ_GQL_SLOT": str(slot.number),
            "PIYAZ_GQL_FREE_PORT": str(slot.port),
        }
        if roots := [str(path / root) for root in self._import_roots]:
            before = self._checkout.git.environment.get("PYTHONPATH")
            variables["PYTHONPATH"] = os.pathsep.join(filter(None, [*roots, before]))
        return variables


def _label_of(path: Path) -> Path:
    return Path(f"{path}.json")
