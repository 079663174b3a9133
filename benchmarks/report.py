"""The results as a Markdown table, as JSON and as a plot."""

import json
import os
import platform
import re
from operator import itemgetter
from pathlib import Path
from typing import Any

import psutil

from benchmarks.results import Result, percentile
from benchmarks.rows import Row

Record = dict[str, Any]

_COLUMNS = ("Row", "Median", "p95", "Floor or base", "Ratio", "API, Neo4j", "Target", "Result")
_FEWEST_FOR_A_P95 = 10


def machine() -> str:
    names = re.findall(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
    processor = names[0] if names else platform.machine()
    return (
        f"{len(os.sched_getaffinity(0))} cores of {processor}, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, "
        f"{platform.system()} {platform.release()}, Python {platform.python_version()}"
    )


def record_of(row: Row, result: Result) -> Record:
    has_tail = result.unit == "ms" and len(result.samples) >= _FEWEST_FOR_A_P95
    return {
        "row": row.name,
        "unit": result.unit,
        "samples": len(result.samples),
        "median": result.median,
        "p95": percentile(result.samples, 0.95) if has_tail else None,
        "base": result.base,
        "ratio": result.figure if result.base else None,
        "api_ms": result.processor_ms("api"),
        "neo4j_ms": result.processor_ms("neo4j"),
        "target": str(row.target),
        "met": row.target.is_met(result),
        "failed_calls": result.failed_calls,
        "error": False,
        "note": result.note,
        "by_size": result.by_size,
    }


def record_of_failure(row: Row, error: BaseException) -> Record:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    why = " ".join(f"{type(error).__name__}: {error}".replace("|", " ").split())[:200]
    blank = dict.fromkeys(("median", "p95", "base", "ratio", "unit", "api_ms", "neo4j_ms"))
    failed = {"samples": 0, "met": False, "failed_calls": 1, "error": True, "by_size": {}}
    return {"row": row.name, **blank, "target": str(row.target), **failed, "note": why}


def middle_of(rounds: list[Record]) -> Record:
    """The round with the median ratio, unless one failed."""
    failed = next((record for record in rounds if record["error"]), None)
    return failed or sorted(rounds, key=itemgetter("ratio"))[len(rounds) // 2]


def with_repeat(first: Record, second: Record) -> Record:
    """How far a second run of the same row, later in the same benchmark, is from the first."""
    if first["error"] or second["error"]:
        return second if second["error"] else first
    apart = max(first["ratio"], second["ratio"]) / min(first["ratio"], second["ratio"]) - 1
    note = f"again {_amount(second['ratio'], '×')}, {apart:.0%} apart"
    return first | {"note": note, "again": second["ratio"], "met": first["met"] and second["met"]}


def table(records: list[Record]) -> str:
    return "\n".join(
        [_line(*_COLUMNS), "|---|--:|--:|--:|--:|--:|---|---|", *map(line_of, records)]
    )


def line_of(record: Record) -> str:
    return _line(
        record["row"] + (f" ({record['note']})" if record["note"] else ""),
        *(_amount(record[column], record["unit"]) for column in ("median", "p95", "base")),
        _amount(record["ratio"], "×"),
        ", ".join(filter(None, (_amount(record[it], "ms") for it in ("api_ms", "neo4j_ms")))),
        record["target"],
        "met" if record["met"] else "**failed**" if record["error"] else "**missed**",
    )


def _line(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def _amount(value: float | None, unit: str) -> str:
    if value is None:
        return ""
    decimals = 0 if value >= 100 else 1 if value >= 10 else 2
    return f"{value:,.{decimals}f} {unit}"


def write_json(records: list[Record], path: Path) -> None:
    path.write_text(json.dumps({"machine": machine(), "rows": records}, indent=2) + "\n")


def write_plot(records: list[Record], path: Path) -> None:
    """Draws the rows that were measured at every size."""
    import matplotlib
    from matplotlib.figure import Figure

    sizes = sorted({size for record in records for size in record["by_size"]})
    figure = Figure(figsize=(6.4, 3.2), layout="constrained")
    axes = figure.subplots()
    for record in records:
        if sizes and list(record["by_size"]) == sizes:
            label = record["row"].partition(": ")[2]
            axes.plot(sizes, list(record["by_size"].values()), marker="o", label=label)
    axes.set(xscale="log", xlabel="Tasks in the project", ylabel="Median latency, ms")
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.set_ylim(0, axes.get_ylim()[1] * 1.05)
    axes.minorticks_off()
    axes.grid(axis="y", alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right center", frameon=False)
    # Text stays text and ids are fixed, so that the file is small and its diffs are too.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "latency"}):
        figure.savefig(path, metadata={"Date": None})
