"""How the cost of importing a Markdown plan grows with its boxes."""

import secrets
from statistics import median

from benchmarks.client import expect, mutation
from benchmarks.results import Result
from benchmarks.stage import Stage

_BOXES_IN_A_PHASE = 50


def spec_kit_plan(boxes: int) -> bytes:
    """A third is ticked. It has parallel groups, stated dependencies and a line under each box."""
    lines = ["# Tasks: A large feature"]
    for n in range(boxes):
        if n % _BOXES_IN_A_PHASE == 0:
            lines += ["", f"## Phase {n // _BOXES_IN_A_PHASE + 1}: The next part", ""]
        mark, parallel = "x" if n < boxes // 3 else " ", "[P] " if n % 5 else ""
        lines.append(f"- [{mark}] T{n + 1:03} {parallel}[US1] Add step {n} in `src/step{n}.py`")
        lines.append(f"  - Depends on T{n - 6:03}" if n % 10 == 9 else "  - Keep it small")
    return "\n".join(lines).encode()


async def import_growth(stage: Stage) -> Result:
    few, many, repeats = stage.scale.medium // 10, stage.scale.medium, stage.scale.repeats
    await _import(stage, few)  # to warm up
    pairs = [(await _import(stage, few), await _import(stage, many)) for _ in range(repeats)]
    return Result([large for _, large in pairs], "s", median(small for small, _ in pairs))


async def _import(stage: Stage, boxes: int) -> float:
    identifier = "P" + secrets.token_hex(4).upper()
    reply = await stage.api.request(
        "POST", f"/import?identifier={identifier}", spec_kit_plan(boxes)
    )
    phases = -(-boxes // _BOXES_IN_A_PHASE)
    expect("Imported tasks", reply.json()["tasks"], 1 + phases + boxes)
    deletion = {"projectId": identifier, "preview": False}
    (await stage.api.graphql(mutation("projectDelete"), input=deletion)).payload()
    return reply.seconds
