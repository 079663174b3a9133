"""Makes Python import a folder's own code, where the checkout is installed editable."""

import json
import os
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import unquote, urlsplit

from piyaz_gql.client import ExitCode, Failure, Json

# Run by the user's Python, which may be old. The first entry of the path is the current folder.
_PROBE = """
import glob, json, os, sys
finders = [vars(m) for name, m in list(sys.modules.items()) if name.startswith("__editable__")]
installs = [p for at in sys.path[1:] for p in glob.glob(
    os.path.join(glob.escape(at), "*.dist-info", "direct_url.json"))]
print(json.dumps({
    "path": [p for p in sys.path[1:] if not p.startswith((sys.prefix, sys.base_prefix))],
    "packages": {k: v for finder in finders for k, v in finder.get("MAPPING", {}).items()},
    "installs": [json.load(open(p)) for p in installs],
}))
"""
_PROBE_SECONDS = 30


def import_roots(checkout: Path, environment: Mapping[str, str]) -> list[Path]:
    """The checkout's folders that Python imports from, relative to it."""
    search = environment.get("PATH")
    pythons = {shutil.which(name, path=search) for name in ("python", "python3")}
    roots: list[Path] = []
    for python in {os.path.dirname(path): path for path in filter(None, pythons)}.values():
        found = _probe(python, environment)
        roots += [Path(entry).resolve() for entry in found.get("path", ())]
        for name, place in found.get("packages", {}).items():
            parts, path = name.split("."), Path(place).resolve()
            if list(path.with_suffix("").parts[-len(parts) :]) == parts:
                roots.append(path.parents[len(parts) - 1])
            elif path.is_relative_to(checkout):
                raise _cannot_redirect(python)
        for install in found.get("installs", ()):
            source = Path(unquote(urlsplit(install["url"]).path)).resolve()
            is_ours = install.get("dir_info", {}).get("editable") and source.is_relative_to(
                checkout
            )
            if is_ours and not any(root.is_relative_to(source) for root in roots):
                raise _cannot_redirect(python)
    return [r.relative_to(checkout) for r in dict.fromkeys(roots) if r.is_relative_to(checkout)]


def _probe(python: str, environment: Mapping[str, str]) -> Json:
    """A Python that cannot answer, such as a shim with no version behind it, imports nothing."""
    try:
        command = [python, "-B", "-c", _PROBE]
        done = subprocess.run(
            command, cwd="/", env=environment, capture_output=True, timeout=_PROBE_SECONDS
        )
        return dict(json.loads(done.stdout.splitlines()[-1]))
    except (OSError, ValueError, IndexError, subprocess.TimeoutExpired):
        return {}


def _cannot_redirect(python: str) -> Failure:
    return Failure(
        f"This checkout is installed editable in {python}, in a way that cannot be pointed at "
        "another folder, so the check would test your checkout and not the work. Deactivate that "
        "environment, and let --setup make one in each folder, as `uv sync` does.",
        ExitCode.USAGE,
    )
