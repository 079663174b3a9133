"""Finds the files that `--copy` names."""

import os
from collections.abc import Sequence
from glob import glob

from piyaz_gql.client import ExitCode, Failure
from piyaz_gql.runner.git.checkout import Checkout


def files_to_copy(checkout: Checkout, patterns: Sequence[str]) -> list[str]:
    """Relative to the checkout's top. A pattern starts where the runner was started."""
    start, names = checkout.top / checkout.subfolder, set[str]()
    for pattern in patterns:
        for match in glob(pattern, root_dir=start, recursive=True, include_hidden=True):
            path = start / match
            if not path.parent.resolve().is_relative_to(checkout.top):
                raise Failure(f"--copy {pattern} names files outside the checkout.", ExitCode.USAGE)
            files = filter(os.path.isfile, [path, *path.rglob("*")])
            names.update(os.path.relpath(file, checkout.top) for file in files)
    tracked = set(checkout.git.fields("ls-files", "-z")) if names else set()
    return sorted(name for name in names - tracked if ".git" not in name.split(os.sep))
