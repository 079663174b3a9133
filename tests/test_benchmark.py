"""Keeps the benchmark alive. It checks its own answers; nothing here looks at a time."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from support.servers import environment

from benchmarks.rows import all_rows
from benchmarks.scales import TINY


@pytest.mark.slow
def test_every_row_reports(neo4j, tmp_path):
    results = tmp_path / "results.json"
    run = subprocess.run(
        [sys.executable, "-m", "benchmarks", "--tiny", "--json", results],
        cwd=Path(__file__).parents[1],
        env=environment(**neo4j),
        capture_output=True,
        text=True,
    )

    assert run.returncode == 0, run.stderr
    names = [row.name for row in all_rows(TINY) if not row.needs_embedded]
    records = json.loads(results.read_text())["rows"]
    assert [record["row"] for record in records] == names
    assert [record["row"] for record in records if record["failed_calls"]] == []
    assert [name for name in names if f"| {name} " not in run.stdout] == []
