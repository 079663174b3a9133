"""Decides what each command may reach, and finds a mechanism on this machine that enforces it."""

import errno
import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path, user_config_path, user_data_path, user_state_path

from piyaz_gql.client import ExitCode, Failure, private_folders
from piyaz_gql.client.failures import file_failure
from piyaz_gql.runner.sandbox import places
from piyaz_gql.runner.sandbox.bubblewrap import Bubblewrap
from piyaz_gql.runner.sandbox.denials import find_denial, find_landlock_denial
from piyaz_gql.runner.sandbox.mechanism import Mechanism, Unusable
from piyaz_gql.runner.sandbox.options import Access, SandboxOptions
from piyaz_gql.runner.sandbox.policy import Mode, Policy, real
from piyaz_gql.runner.sandbox.seatbelt import Seatbelt
from piyaz_gql.runner.sandbox.secrets import is_secret_name, without_passwords
from piyaz_gql.runner.sandbox.tools import Tools

# Not secrets themselves, but ways to ask for one.
_LEADS_TO_SECRETS = re.compile(
    r"DBUS_SESSION_BUS_ADDRESS|DOCKER_HOST|GIT_CONFIG_(COUNT|PARAMETERS|VALUE_\d+)|\w+_ASKPASS"
)
_SCRIPTS = ".cjs .jar .js .mjs .pl .py .rb .sh .ts".split()
_TRIAL = 'echo > inside && ! cat "$0" && ! (echo > "$0") && echo confined'
_TRIAL_SECONDS = 60


@dataclass(frozen=True)
class Launch:
    """How to start a command, and how to tell from its output what it was denied."""

    command: Sequence[str]
    environment: Mapping[str, str]
    descriptors: Sequence[int] = ()
    find_denial: Callable[[str], str | None] = lambda output: None


class Sandbox:
    """This one confines nothing. `open_sandbox` gives one that does."""

    mechanism: str | None = None

    def __init__(self, withheld: Collection[str] = ()) -> None:
        self._withheld = withheld

    @contextmanager
    def launch(
        self,
        command: Sequence[str],
        folder: Path,
        cwd: Path,
        environment: Mapping[str, str],
        variables: Mapping[str, str],
        access: Access,
    ) -> Iterator[Launch]:
        """`environment` is the user's, and is filtered. `variables` always reach the command."""
        kept = {name: value for name, value in environment.items() if name not in self._withheld}
        yield Launch(command, {**kept, **variables})


class _Confining(Sandbox):
    def __init__(
        self, mechanism: Mechanism, policy: Policy, tools: Tools, pass_env: Sequence[str]
    ) -> None:
        self.mechanism = mechanism.name
        self._enforcer, self._policy, self._tools = mechanism, policy, tools
        self._pass_env = pass_env

    @contextmanager
    def launch(
        self,
        command: Sequence[str],
        folder: Path,
        cwd: Path,
        environment: Mapping[str, str],
        variables: Mapping[str, str],
        access: Access,
    ) -> Iterator[Launch]:
        passed = {*self._pass_env, *access.pass_env}.intersection(environment)
        kept = _without_secrets(environment) | {name: environment[name] for name in passed}
        withheld = [name for name, value in environment.items() if kept.get(name) != value]
        program = _locate(command[0], cwd, {**kept, **variables})
        with ExitStack() as cleanup:
            temporary = _temporary_folder(cleanup)
            policy = self._policy.copy()
            policy.allow(Mode.WRITE, [folder, temporary, *access.writable])
            policy.protect(access.read_only)
            _allow_named_programs(policy, program, command[1:])
            wrapper = self._enforcer.wrap(policy, cwd, cleanup)
            ours = {n: v for n, v in self._tools.variables(temporary).items() if n not in passed}

            def explain(output: str) -> str | None:
                particular = self.mechanism == "Landlock" and find_landlock_denial(output)
                return particular or find_denial(output, policy, withheld)

            words = [*wrapper.words, *command]
            yield Launch(words, {**kept, **ours, **variables}, wrapper.descriptors, explain)


def open_sandbox(
    options: SandboxOptions, *, checkout: Path, hidden: Sequence[Path], shared: Sequence[Path]
) -> Sandbox:
    """`hidden` stays so wherever it lies. `shared` is readable, and must exist by now."""
    if not options.enabled:
        return Sandbox(set(options.withheld).difference(options.pass_env))
    for flag, paths in (("--readable", options.readable), ("--writable", options.writable)):
        if missing := [path for path in paths if not os.path.exists(path)]:
            raise Failure(f"{flag} names {missing[0]}, which does not exist.", ExitCode.USAGE)
    home, policy = Path.home(), Policy()
    name = hashlib.sha256(os.fsencode(real(checkout))).hexdigest()[:12]
    cache = user_cache_path("piyaz-gql") / "sandbox" / name
    tools = Tools(home, cache, os.environ)
    policy.allow(Mode.READ, places.system())
    policy.hide([home])
    policy.allow(Mode.READ, [*places.toolchains(home, os.environ), checkout])
    git_dirs = _git_dirs(checkout)
    own = user_config_path, user_data_path, user_state_path
    policy.hide([*places.credentials(home, os.environ), *(path("piyaz-gql") for path in own)])
    policy.hide([*private_folders(), *git_dirs, *hidden, *tools.settings_with_credentials()])
    policy.allow(Mode.READ, [*shared, *(p for path in git_dirs for p in places.repository(path))])
    policy.allow(Mode.READ, options.readable)
    policy.allow(Mode.WRITE, options.writable)
    try:
        tools.prepare(policy)
    except OSError as error:
        raise file_failure("prepare", error.filename or cache, error) from None
    return _Confining(_working_mechanism(), policy, tools, options.pass_env)


def _working_mechanism() -> Mechanism:
    candidates: list[type[Mechanism]] = [Seatbelt] if sys.platform == "darwin" else []
    if sys.platform == "linux":
        from piyaz_gql.runner.sandbox.landlock import Landlock

        candidates = [Bubblewrap, Landlock]
    problems = []
    for candidate in candidates:
        try:
            _try_out(mechanism := candidate())
        except (Unusable, OSError, subprocess.TimeoutExpired) as problem:
            problems.append(f"\n- {candidate.name}: {problem}")
        else:
            return mechanism
    install = "Install bubblewrap and let it use user namespaces, or pass"
    raise Failure(
        f"No sandbox can be had on this machine.{''.join(problems)}\n"
        f"{install if sys.platform == 'linux' else 'Pass'} --no-sandbox to give agents and checks "
        "all of your rights.",
        ExitCode.USAGE,
    )


def _try_out(mechanism: Mechanism) -> None:
    """A mechanism is trusted only once it has allowed a write, and denied a read and a write."""
    with ExitStack() as cleanup:
        folder, outside = _temporary_folder(cleanup), _temporary_folder(cleanup)
        (outside / "file").touch()
        policy = Policy()
        policy.allow(Mode.READ, places.system())
        policy.allow(Mode.WRITE, [folder])
        policy.hide([outside])
        wrapper = mechanism.wrap(policy, folder, cleanup)
        trial = subprocess.run(
            [*wrapper.words, "/bin/sh", "-c", _TRIAL, outside / "file"],
            cwd=folder,
            pass_fds=wrapper.descriptors,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_TRIAL_SECONDS,
        )
    if trial.stdout != b"confined\n":
        raise Unusable(trial.stderr.decode(errors="replace").strip() or "it confined nothing")


def _temporary_folder(cleanup: ExitStack) -> Path:
    folder = tempfile.TemporaryDirectory(prefix="piyaz-", ignore_cleanup_errors=True)
    return Path(cleanup.enter_context(folder))


def _git_dirs(checkout: Path) -> list[Path]:
    """The shared one, and that of the worktree if it has its own."""
    command = ["git", "rev-parse", "--path-format=absolute", "--git-common-dir", "--git-dir"]
    found = subprocess.run(command, cwd=checkout, capture_output=True)
    return [Path(os.fsdecode(line)) for line in found.stdout.splitlines()]


def _without_secrets(environment: Mapping[str, str]) -> dict[str, str]:
    """A proxy keeps its password, since commands may use the network."""
    return {
        name: value if name.lower().endswith("_proxy") else without_passwords(value)
        for name, value in environment.items()
        if not is_secret_name(name) and not _LEADS_TO_SECRETS.fullmatch(name)
    }


def _locate(name: str, cwd: Path, environment: Mapping[str, str]) -> Path:
    """Fails as starting it would without a wrapper in between."""
    path = str(cwd / name) if os.sep in name else name
    if found := shutil.which(path, path=environment.get("PATH")):
        return Path(found).absolute()
    code = errno.EACCES if os.sep in name and os.path.exists(path) else errno.ENOENT
    raise OSError(code, os.strerror(code))


def _allow_named_programs(policy: Policy, program: Path, arguments: Sequence[str]) -> None:
    """As in `python ~/agent.py`. Only programs, since a cloned piyaz.toml may name any file."""
    files = [Path(word) for word in arguments if os.path.isabs(word) and os.path.isfile(word)]
    home = real(Path.home())
    for path in (program, *files):
        target = real(path)
        is_program = os.access(target, os.X_OK) or target.suffix in _SCRIPTS
        is_replaceable = any(policy.mode(real(folder)) is Mode.WRITE for folder in path.parents)
        if is_program and not is_replaceable:
            parts = places.program(path) if path == program else [path]
            policy.allow(Mode.READ, [it for it in parts if policy.hider(real(it)) in (None, home)])
