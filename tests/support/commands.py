"""Runs the command line as a real process."""

import json
import os
import pty
import subprocess
from contextlib import suppress

from support.servers import COMMAND, environment


class Cli:
    def __init__(self, url, token, folder):
        self.environment = environment(PIYAZ_GQL_URL=url, PIYAZ_GQL_TOKEN=token)
        self.folder = folder

    def run(self, *arguments, stdin="", stdout=subprocess.PIPE, **variables):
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

    def rows(self, *arguments):
        return [line.split("\t") for line in self(*arguments).splitlines()]

    def fails(self, code, *arguments, **options):
        result = self.run(*arguments, **options)
        assert result.returncode == code, result.stderr
        assert "Traceback" not in result.stderr
        return result.stderr

    def on_terminal(self, *arguments, typed=""):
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
        assert process.returncode == 0, shown
        return shown.decode()
