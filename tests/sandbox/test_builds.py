"""Real package managers, found in the home folder, build a tiny project with no flag."""

import os
import shutil
import sys
import zipfile
from pathlib import Path

import pytest


def install(machine, name, folder):
    """Puts a link to the real program in the scratch home, first on the PATH."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    if not (program := shutil.which(name, path=path)):
        pytest.skip(f"{name} is not installed")
    (machine.home / folder).mkdir(parents=True, exist_ok=True)
    (machine.home / folder / name).symlink_to(program)
    machine.add_to_path(machine.home / folder)


def build(machine, script, files):
    for name, text in files.items():
        machine.write(machine.folder / name, text)
    before = set(machine.home.iterdir())
    ended = machine.run(script)
    assert ended.status == 0, ended.explain("The build")
    assert ended.stdout.endswith("built")
    assert {path.name for path in set(machine.home.iterdir()) - before} <= {".cache", "Library"}


def test_uv(machine):
    install(machine, "uv", ".local/bin")
    with zipfile.ZipFile(machine.folder / "word-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("word.py", "print('built')")
        wheel.writestr("word-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: word\nVersion: 1")
        wheel.writestr("word-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        wheel.writestr("word-1.dist-info/RECORD", "")
    machine.setenv("UV_PYTHON", sys.executable)
    project = '[project]\nname = "app"\nversion = "1"\ndependencies = ["word"]'
    script = "uv run --offline --no-index --find-links . python -m word"
    build(machine, script, {"pyproject.toml": project})


def test_npm(machine):
    install(machine, "node", ".nvm/versions/node/bin")
    install(machine, "npm", ".nvm/versions/node/bin")
    files = {
        "word/package.json": '{"name": "word", "version": "1.0.0"}',
        "word/index.js": "console.log('built')",
        "package.json": '{"scripts": {"test": "node -r word -e 0"}}',
    }
    script = "npm pack ./word; npm install --offline --no-audit word-1.0.0.tgz; npm test --silent"
    machine.setenv("npm_config_update_notifier", "false")
    build(machine, script, files)


def test_cargo(machine):
    install(machine, "cargo", ".cargo/bin")
    if (machine.real_home / ".rustup").exists():
        (machine.home / ".rustup").symlink_to(machine.real_home / ".rustup")
    machine.write(".cargo/config.toml", '[env]\nWORD = "built"')
    machine.write(".gitconfig", "[user]\nname = Ada")
    files = {"src/main.rs": 'fn main() { println!(env!("WORD")); }'}
    build(machine, "cargo init --vcs git; cargo run --offline", files)


def test_go(machine):
    install(machine, "go", "sdk/go/bin")
    files = {"go.mod": "module app", "main.go": 'package main\nfunc main() { println("built") }'}
    build(machine, "go run . 2>&1", files)
