"""Measures a server of its own over HTTP. It exits with 1 if a row fails, not if one is slow."""

import argparse
import asyncio
import os
import secrets
import sys
import time
import traceback
from pathlib import Path
from tempfile import TemporaryDirectory

import uvloop

from benchmarks import report
from benchmarks.rows import Phase, Row, all_rows
from benchmarks.scales import FULL, TINY, Scale
from benchmarks.stage import Stage, say
from benchmarks.warming import warm_up
from tests.support.servers import COMMAND, Server

_LONGEST_ROW_SECONDS = 900


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    add = parser.add_argument
    add("--only", action="append", metavar="TEXT", help="the rows whose names contain it; repeats")
    add("--data-dir", type=Path, help="keep the loaded database here, and use it again")
    add("--tiny", action="store_true", help="only prove that it runs; uses NEO4J_URI if it is set")
    add("--json", type=Path, metavar="FILE", help="write the results as JSON too")
    add("--plot", type=Path, metavar="FILE", help="plot latency against project size")
    options = parser.parse_args()

    scale = TINY if options.tiny else FULL
    login = {}
    if options.tiny and os.getenv("NEO4J_URI"):
        login = {name: value for name, value in os.environ.items() if name.startswith("NEO4J_")}
    rows = [
        row
        for row in all_rows(scale)
        if any(text.lower() in row.name.lower() for text in options.only or [""])
        and not (login and row.needs_embedded)
    ]
    if not rows:
        parser.error("no row that can run here has such a name")

    with TemporaryDirectory(prefix="piyaz-gql-bench-") as temporary:
        folder = (options.data_dir or Path(temporary)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        server = Server(
            folder, command=COMMAND, PIYAZ_GQL_ADMIN_TOKEN=secrets.token_urlsafe(24), **login
        )
        records = uvloop.run(_run(server, scale, rows))

    print(f"Measured on {report.machine()}.", end=" ")
    print(f"A row that names no size or shape is on {scale.medium:,} tasks.\n")
    print(report.table(records))
    if options.json:
        report.write_json(records, options.json)
    if options.plot:
        report.write_plot(records, options.plot)
    return int(any(record["error"] for record in records))


async def _run(server: Server, scale: Scale, rows: list[Row]) -> list[report.Record]:
    stage = Stage(server, scale)
    records = {}
    headlines = [row for row in rows if row.is_headline]

    async def measure(phase: Phase) -> None:
        for row in rows:
            if row.phase == phase and not row.is_headline:
                records[row] = await _measured(row, stage)
                say(report.line_of(records[row]))

    launched_at = time.time()
    with server:
        try:
            if stage.is_embedded:
                await stage.await_class_archive(launched_at)
            await measure(Phase.TRANSFERS)
            if any(row.phase != Phase.TRANSFERS for row in rows):
                with stage.running_floor():
                    say("warming up")
                    await warm_up(stage)
                    first = await _measured_in_rounds(headlines, stage)
                    await measure(Phase.CALLS)
                    for row, again in (await _measured_in_rounds(headlines, stage)).items():
                        records[row] = report.with_repeat(first[row], again)
                        say(report.line_of(records[row]))
                with stage.rivals:
                    await measure(Phase.RACES)
            await measure(Phase.RESTARTS)
        finally:
            if not stage.is_embedded:
                await stage.delete_projects()
            stage.close_clients()
    return [records[row] for row in rows]


async def _measured_in_rounds(rows: list[Row], stage: Stage) -> dict[Row, report.Record]:
    """The rows take turns, so that a slow spell of the machine spoils only one round of each."""
    rounds: dict[Row, list[report.Record]] = {row: [] for row in rows}
    for _ in range(stage.scale.rounds):
        for row in rows:
            rounds[row].append(await _measured(row, stage))
    return {row: report.middle_of(records) for row, records in rounds.items()}


async def _measured(row: Row, stage: Stage) -> report.Record:
    try:
        async with asyncio.timeout(_LONGEST_ROW_SECONDS):
            return report.record_of(row, await row.measure(stage))
    except Exception as error:
        traceback.print_exc()
        return report.record_of_failure(row, error)


if __name__ == "__main__":
    sys.exit(main())
