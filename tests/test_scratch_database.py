"""The tests delete projects, so they must never run on a database that someone uses."""

import subprocess
import sys
from pathlib import Path

from support.servers import environment


def test_a_database_with_projects_is_refused_untouched(api, neo4j):
    before = api.project("SHOP", "id revision")
    tests = "tests/test_example.py", "-p", "no:cacheprovider", "--neo4j", neo4j["NEO4J_URI"]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *tests],
        cwd=Path(__file__).parents[1],
        env=environment(**neo4j),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 4 and "holds projects" in done.stdout, done.stdout
    assert api.project("SHOP", "id revision") == before
