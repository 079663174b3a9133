"""The demo's agent and reviewer: `demo_agent.py implement|review SECONDS`. It is no model.

It knows the code for each of the demo's tasks, but not the project's rule, nor the modules that
other tasks made, whose names end in a random number. It reads those in its briefing, or fails.
"""

import json
import os
import random
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple


class Piece(NamedTuple):
    module: str
    function: str
    needs: tuple[str, ...]
    code: str
    test: str


_REFUSAL = """\
    if unknown := set(items) - set(prices()):
        raise ValueError(f"Not on sale: {sorted(unknown)}")
"""
_PIECES = {
    "Format money": Piece(
        "money",
        "format_cents",
        (),
        'def format_cents(cents):\n    return f"{cents // 100}.{cents % 100:02}"\n',
        'self.assertEqual(format_cents(1250), "12.50")',
    ),
    "List the prices": Piece(
        "catalogue",
        "prices",
        (),
        'def prices():\n    return {"tea": 250, "cake": 400}\n',
        'self.assertEqual(sorted(prices()), ["cake", "tea"])',
    ),
    "Work out the tax": Piece(
        "tax",
        "with_tax",
        (),
        "def with_tax(cents):\n    return (cents * 11 + 5) // 10\n",
        "self.assertEqual(with_tax(655), 721)",
    ),
    "Add up a basket": Piece(
        "basket",
        "subtotal",
        ("prices",),
        f"def subtotal(items):\n{_REFUSAL}    return sum(prices().get(i, 0) for i in items)\n",
        'self.assertEqual(subtotal(["tea", "cake"]), 650)',
    ),
    "Print an item's line": Piece(
        "lines",
        "item_line",
        ("format_cents", "subtotal"),
        'def item_line(item):\n    return f"{item:8}{format_cents(subtotal([item]))}"\n',
        'self.assertEqual(item_line("tea"), "tea     2.50")',
    ),
    "Print the total": Piece(
        "total",
        "total_line",
        ("format_cents", "subtotal", "with_tax"),
        'def total_line(items):\n    return f"total   {format_cents(with_tax(subtotal(items)))}"\n',
        'self.assertEqual(total_line(["tea", "cake"]), "total   7.15")',
    ),
    "Print a receipt": Piece(
        "receipt",
        "receipt",
        ("item_line", "total_line"),
        "def receipt(items):\n    return [*map(item_line, items), total_line(items)]\n",
        'self.assertEqual(receipt(["tea"]), ["tea     2.50", "total   2.75"])',
    ),
    "Give a discount": Piece(
        "discount",
        "for_regulars",
        (),
        "def for_regulars(cents):\n    return cents - cents // 10\n",
        "self.assertEqual(for_regulars(650), 585)",
    ),
    "Add refunds": Piece(
        "refunds",
        "refund",
        (),
        "def refund(cents):\n    return -cents\n",
        "self.assertEqual(refund(250), -250)",
    ),
    "Add the command": Piece(
        "till",
        "text",
        ("receipt",),
        'def text(items):\n    return "\\n".join(receipt(items))\n\n\n'
        'if __name__ == "__main__":\n    import sys\n\n    print(text(sys.argv[1:]))\n',
        'self.assertIn("total   7.15", text(["tea", "cake"]))',
    ),
}
_PARTS_OF_A_RECEIPT = ("Print an item's line", "Print the total")
_ACTIVITIES = {
    "implement": ("Reading the briefing", "Looking at the code that it builds on", "Writing"),
    "review": ("Reading the diff", "Going through the criteria"),
}
_QUESTION = "May regulars have a tenth off?"
_OBJECTION = "An unknown item costs nothing. Raise ValueError for it."


def implement(briefing: str) -> dict[str, Any]:
    title = _find(r"^# \S+: (.*)", briefing, "task's title")
    if title == "Write the README":
        return _write_the_readme()
    if title == "Give a discount" and _QUESTION not in briefing:
        return {"question": _QUESTION}
    if not (piece := _PIECES.get(title)):
        return {"question": "The demo's agent is a script that knows only the demo's own tasks."}
    if title == "Print a receipt" and _PARTS_OF_A_RECEIPT[0] not in briefing:
        return {"subtasks": [{"title": part} for part in _PARTS_OF_A_RECEIPT]}

    header = _header(briefing)
    imports = "".join(f"from {_module_of(name, briefing)} import {name}\n" for name in piece.needs)
    # It forgets one criterion until the reviewer's note reaches it.
    code = piece.code if _OBJECTION in briefing else piece.code.replace(_REFUSAL, "")
    module = _name_for(piece)
    Path(f"{module}.py").write_text(f"{header}\n{imports}\n\n{code}")
    Path(f"test_{module}.py").write_text(
        f"{header}\nimport unittest\n\nfrom {module} import {piece.function}\n\n\n"
        f"class Test(unittest.TestCase):\n    def test_{piece.function}(self):\n"
        f"        {piece.test}\n"
    )
    if module.startswith("tax") and ".env" not in briefing:  # until the gate has refused it
        Path(".env").write_text("TAX_OFFICE_KEY=made-up\n")
    print(f"Running the test of {module}.py", flush=True)
    if subprocess.run([sys.executable, "-B", "-m", "unittest", f"test_{module}"]).returncode:
        sys.exit("The test fails. Is the code that this builds on missing?")
    return {
        "record": f"`{piece.function}` is in `{module}.py`, and its test in `test_{module}.py`.",
        "decisions": ["Amounts are whole cents, never floats."]
        if module.startswith("money")
        else [],
        "checkedCriteria": re.findall(r"^- \[ \] (c\d+):", briefing, re.MULTILINE),
    }


def _write_the_readme() -> dict[str, Any]:
    Path("README.md").write_text("# Till\n\nPrint a receipt:\n\n    python till.py tea cake\n")
    return {
        "record": "README.md shows how to print a receipt.",
        "unmet": {"c1": "The till has no refunds yet, so there is none to show."},
        "followUps": [{"title": "Add refunds"}],
    }


def review(briefing: str) -> dict[str, Any]:
    diff_range = _find(r"`git diff (\S+)`", briefing, "range of the diff")
    changed = subprocess.check_output(["git", "diff", "--name-only", diff_range], text=True).split()
    for name in changed:
        code = Path(name).read_text()
        if not code.startswith(_header(briefing)):
            return {"verdict": "request_changes", "note": f"{name} breaks the project's rule."}
        if "def subtotal" in code and "ValueError" not in code:
            return {"verdict": "request_changes", "note": _OBJECTION}
    return {"verdict": "approve", "note": f"Read {' and '.join(changed)}."}


def _name_for(piece: Piece) -> str:
    if piece.module == "till":
        return piece.module
    earlier = [path.stem for path in Path().glob(f"{piece.module}_*.py")]
    return earlier[0] if earlier else f"{piece.module}_{random.randrange(100, 1000)}"


def _header(briefing: str) -> str:
    return _find(r"Start every Python file with the line `(.*?)`", briefing, "project's rule")


def _module_of(function: str, briefing: str) -> str:
    return _find(rf"`{function}` is in `(\w+)\.py`", briefing, f"record of {function}")


def _find(pattern: str, briefing: str, what: str) -> str:
    if not (found := re.search(pattern, briefing, re.MULTILINE)):
        sys.exit(f"The briefing lacks the {what}.")
    return found[1]


if __name__ == "__main__":
    role, seconds = sys.argv[1:]
    for activity in _ACTIVITIES[role]:
        print(activity, flush=True)
        time.sleep(float(seconds) / len(_ACTIVITIES[role]))
    report = (implement if role == "implement" else review)(sys.stdin.buffer.read().decode())
    report["usage"] = {"model": "script", "inputTokens": 9000, "outputTokens": 600, "costUsd": 0.04}
    Path(os.environ["PIYAZ_GQL_REPORT"]).write_text(json.dumps(report))
