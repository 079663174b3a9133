"""A folder like an agent's, outside any run. Whatever is done in it is dropped."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event

from piyaz_gql.client import Failure
from piyaz_gql.runner.folders.folders import Folder
from piyaz_gql.runner.home import delete
from piyaz_gql.runner.options import CommandOptions
from piyaz_gql.runner.place import Workspace
from piyaz_gql.runner.setbacks import Obstacle


@contextmanager
def trial_folder(options: CommandOptions, token: str | None = None) -> Iterator[Folder]:
    """It holds HEAD, and is not set up yet. `token` is kept out of its commands' environment."""
    workspace = Workspace(options, f"trial-{os.getpid()}", token)
    home, store = workspace.home, workspace.store
    try:
        with home.occupied("Another trial is under way."), home.new_log(None, "trial") as log:
            folders = workspace.open_folders()
            head = workspace.checkout.commit_of("HEAD") or store.commit(
                store.empty_tree, [], "Start"
            )
            with folders.scratch(None, head, log) as folder:
                yield folder
    except Obstacle as obstacle:
        raise Failure(str(obstacle)) from None
    finally:
        delete(home.path)


def try_commands(options: CommandOptions, check: str | None) -> str | None:
    """Runs the setup and the check once, as a run would. Returns what went wrong, if anything."""
    with trial_folder(options) as folder:
        if failed := folder.set_up(Event()):
            return failed.explain(f"The setup `{options.setup}`")
        ended = folder.run_script(check, Event()) if check else None
        return ended.explain(f"The check `{check}`") if ended and ended.problem else None
