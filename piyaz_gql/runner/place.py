"""Where a run works: the project, the user's repository, and its own folder outside it."""

from threading import Event

from piyaz_gql.client import Client
from piyaz_gql.runner.folders.copying import files_to_copy
from piyaz_gql.runner.folders.folders import FolderOptions, Folders
from piyaz_gql.runner.git.base import Base
from piyaz_gql.runner.git.checkout import Checkout, user_environment
from piyaz_gql.runner.git.remote import Remote
from piyaz_gql.runner.git.store import Store
from piyaz_gql.runner.git.target import Target
from piyaz_gql.runner.home import Home
from piyaz_gql.runner.names import fingerprint
from piyaz_gql.runner.options import CommandOptions, Options
from piyaz_gql.runner.processes import MARK, Processes
from piyaz_gql.runner.sandbox import open_sandbox, secrets_in
from piyaz_gql.runner.tracker import Tracker

PATIENCE_SECONDS = 3600  # with a server that is away


class Workspace:
    """What running commands in fresh folders takes. Making one writes nothing."""

    def __init__(self, options: CommandOptions, name: str, token: str | None = None) -> None:
        self._options = options
        self._environment = user_environment(token)
        self.checkout = checkout = Checkout(options.started_in, self._environment)
        self.home = Home(options.work_dir, checkout, name)
        # The mark finds what a killed run left running, its git commands included.
        mark = {MARK: fingerprint(str(self.home.path))}
        self._environment |= checkout.identity | mark
        checkout.git = checkout.git.at(None, **mark)
        self.store = Store(self.home.store, self.checkout)

    def end_leftovers(self) -> None:
        Processes(self.home.running, self._environment, 0).end_leftovers()

    def open_folders(self) -> Folders:
        """For a caller that occupies the home."""
        options, checkout, home = self._options, self.checkout, self.home
        self.store.create()
        shared = [self.store.objects]
        sandbox = open_sandbox(
            options.sandbox, checkout=checkout.top, hidden=[home.root], shared=shared
        )
        copied = files_to_copy(checkout, options.copy)
        secrets = [secret for name in copied for secret in secrets_in(checkout.top / name)]
        processes = Processes(home.running, self._environment, options.timeout, sandbox, secrets)
        folder_options = FolderOptions(
            setup=options.setup, teardown=options.teardown, copied=copied
        )
        return Folders(folder_options, checkout, self.store, home, processes)


class Place:
    """Making one changes nothing, in the repository or on disk."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.stopping = Event()
        client = Client(options.url, options.token, PATIENCE_SECONDS)
        self.tracker = Tracker(client, options.project)
        project = self.tracker.project
        name = f"{project.identifier}-{fingerprint(f'{project.id} {options.name}')}"
        self.workspace = Workspace(options.commands, name, client.token)
        checkout, store = self.workspace.checkout, self.workspace.store
        self.remote = Remote(options.remote, checkout, self.stopping) if options.remote else None
        target = options.into or f"piyaz/{project.identifier}"
        self.target = Target(target, checkout, store, self.remote)
        self.base = Base(target, checkout, self.remote)
