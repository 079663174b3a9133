"""Runs the command line: in this process, which is far quicker, unless a test needs a real one."""

import json
import os
import pty
import subprocess
import sys
import threading
from contextlib import chdir, suppress
from tempfile import TemporaryFile
from unittest.mock import patch

from piyaz_gql.cli import main
from support.servers import COMMAND, environment

# They handle signals, start other programs or never end.
NEED_A_PROCESS = {"serve", "work", "mcp", "open"}


def run_here(arguments, stdin, variables, folder):
    """As `subprocess.run` would. The streams are files, since commands write to descriptors."""
    with (
        TemporaryFile("w+", encoding="utf-8") as given,
        TemporaryFile("w+", encoding="utf-8", buffering=1) as stdout,
        TemporaryFile("w+", encoding="utf-8", errors="backslashreplace") as stderr,
    ):
        given.write(stdin)
        given.seek(0)
        argv, status = ["piyaz-gql", *map(os.fspath, arguments)], 0
        with (
            patch.multiple(sys, argv=argv, stdin=given, stdout=stdout, stderr=stderr),
            patch.object(sys, "excepthook", sys.excepthook),  # Typer replaces it
            patch.dict(os.environ, {k: os.fspath(v) for k, v in variables.items()}, clear=True),
            chdir(folder),
        ):
            try:
                main()
            except SystemExit as ending:
                status = ending.code or 0
        stdout.seek(0)
        stderr.seek(0)
        return subprocess.CompletedProcess(argv, status, stdout.read(), stderr.read())


class Cli:
    def __init__(self, url, token, folder):
        self.environment = environment(PIYAZ_GQL_URL=url, PIYAZ_GQL_TOKEN=token)
        self.folder = folder

    def run(self, *arguments, stdin="", stdout=subprocess.PIPE, as_process=False, **variables):
        if not (
            as_process
            or NEED_A_PROCESS.intersection(arguments[:1])
            or stdout != subprocess.PIPE
            or any(name.startswith("PYTHON") for name in variables)
            or threading.current_thread() is not threading.main_thread()
        ):
            return run_here(arguments, stdin, self.environment | variables, self.folder)
        return subprocess.run(
            [*COMMAND, *arguments],
            input=stdin,
            stdout=stdout,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            env=self.environment | variables,
            cwd=self.folder,
            timeout=120,
        )

    def __call__(self, *arguments, **options):
        result = self.run(*arguments, **options)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options))

    def rows(self, *arguments, **options):
        return [line.split("\t") for line in self(*arguments, **options).splitlines()]

    def fails(self, code, *arguments, **options):
        result = self.run(*arguments, **options)
        assert result.returncode == code, result.stderr
        assert "Traceback" not in result.stderr
        return result.stderr

    def on_terminal(self, *arguments, typed="", status=0):
        ours, theirs = pty.openpty()
        os.write(ours, typed.encode())
        variables = self.environment | {"TERM": "xterm", "COLUMNS": "200"}
        shown = b""
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        with subprocess.Popen(
            [*COMMAND, *arguments], **streams, env=variables, cwd=self.folder
        ) as process:
            os.close(theirs)
            with open(ours, "rb", buffering=0) as screen, suppress(OSError):
                while chunk := screen.read(65536):
                    shown += chunk
        assert process.returncode == status, shown
        return shown.decode()
