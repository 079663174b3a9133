"""Runs the real agent programs under the runner, against a scripted model. It needs Linux.

They run in a network namespace that has only loopback, with an empty environment, a scratch home
and made-up keys. Only installing them uses the network, and that runs none of their code.
"""

import argparse
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path
from tempfile import mkdtemp

from support.servers import Server

from piyaz_gql.settings import Settings
from try_agents.night import Night
from try_agents.programs import PACKAGES, VARIANTS

# The second `unshare` stops being root, which only bringing up loopback needs.
ISOLATED = [
    *("unshare", "--map-root-user", "--net", "sh", "-ec", 'ip link set lo up; exec "$@"', "-"),
    *("unshare", f"--map-user={os.getuid()}", f"--map-group={os.getgid()}"),
]


def parse_arguments():
    parser = argparse.ArgumentParser(prog="scripts/try-agents", description=__doc__)
    parser.add_argument("variants", nargs="*", metavar="AGENT", help=", ".join(VARIANTS))
    parser.add_argument("--sandbox", choices=["default", "landlock", "none"], default="default")
    parser.add_argument(
        "--scratch",
        type=Path,
        default=Path("/var/tmp", f"piyaz-try-agents-{os.getuid()}"),
        help="where the programs and the logs are kept; Codex refuses a folder in /tmp",
    )
    parser.add_argument("--no-install", action="store_true", help="use what is in that folder")
    parser.add_argument("--is-isolated", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if unknown := set(arguments.variants) - set(VARIANTS):
        parser.error(f"there is no agent {min(unknown)}")
    arguments.variants = arguments.variants or list(VARIANTS)
    return arguments


def install_and_isolate(arguments):
    programs = arguments.scratch.absolute() / "programs"
    arguments.scratch.mkdir(mode=0o700, parents=True, exist_ok=True)
    if arguments.scratch.stat().st_uid != os.getuid():
        sys.exit(f"{arguments.scratch} is another user's. Name a folder with --scratch.")
    if not arguments.no_install:
        packages = {f"{PACKAGES[VARIANTS[variant]]}@latest" for variant in arguments.variants}
        npm = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund"]
        subprocess.run([*npm, "--prefix", programs, *packages], check=True)
    folders = [programs / "node_modules/.bin", Path(shutil.which("node")).parent, "/usr/bin:/bin"]
    environment = {
        "PATH": ":".join(map(str, folders)),
        "HOME": mkdtemp(dir=arguments.scratch.absolute(), prefix="try-"),
        "PYTHONPATH": Path(__file__).parents[1],
        "PIYAZ_GQL_CACHE_DIR": Settings().cache_dir,  # Neo4j, which scripts/setup has fetched
    }
    emptied = ["env", "-i", *(f"{name}={value}" for name, value in environment.items())]
    again = [sys.executable, "-m", "try_agents", "--is-isolated", *sys.argv[1:]]
    return subprocess.run([*ISOLATED, *emptied, *again]).returncode


def try_all(arguments):
    if any(name != "lo" for _, name in socket.if_nameindex()):
        sys.exit("There is a network besides loopback, so no program is run.")
    root = Path.home()
    del os.environ["PYTHONPATH"]
    # Two of them put their binary in place with a script.
    packages = [PACKAGES[VARIANTS[variant]] for variant in arguments.variants]
    rebuild = ["npm", "rebuild", "--offline", "--silent", *packages]
    subprocess.run(rebuild, cwd=arguments.scratch / "programs", check=True)
    (root / "server").mkdir()
    failures = 0
    with Server(root / "server", PIYAZ_GQL_ADMIN_TOKEN="made-up-admin-token-0123456789") as server:
        for variant in arguments.variants:
            night = Night(variant, root / variant, server, arguments.sandbox)
            print(f"{variant} {night.version()}", flush=True)
            for claim, holds in night.run().items():
                print(f"  {'ok    ' if holds else 'FAILED'} {claim}", flush=True)
                failures += not holds
    print(f"The logs are in {root}.")
    return 1 if failures else 0


if __name__ == "__main__":
    given = parse_arguments()
    sys.exit(try_all(given) if given.is_isolated else install_and_isolate(given))
