"""A graph as Mermaid or DOT. Arrows run from a prerequisite to what depends on it."""

import re
from typing import NamedTuple

from piyaz_gql.cli.harmless import harmless_line
from piyaz_gql.client import Json

# What Mermaid draws unless it is configured otherwise.
MERMAID_EDGES = 500
MERMAID_CHARACTERS = 50_000

_TITLE_CHARACTERS = 60
_FILLS = {
    "DRAFT": "#ffffff",
    "PLANNABLE": "#ffffff",
    "BLOCKED": "#fde2e1",
    "READY": "#dbeafe",
    "WAITING": "#fce7f3",
    "IN_PROGRESS": "#fef3c7",
    "IN_REVIEW": "#ede9fe",
    "DONE": "#dcfce7",
    "CANCELLED": "#e5e7eb",
}
# ASCII that Mermaid could read as syntax, HTML or Markdown. It finds "direction TB" even in quotes.
_MERMAID_SYNTAX = re.compile(r"[^A-Za-z0-9 ,.'()/?!+\-\x80-\U0010ffff]|(?<=direction)\s")
_DOT_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})


class Edge(NamedTuple):
    source: str
    type: str
    target: str


class Graph(NamedTuple):
    tasks: dict[str, Json]  # by ref
    edges: list[Edge]
    centre: str | None = None


def mermaid(graph: Graph) -> str:
    def node(ref: str) -> str:
        return f"t{ref.rpartition('-')[2]}"

    lines = []
    for ref, task in graph.tasks.items():
        label = "<br>".join(
            _MERMAID_SYNTAX.sub(lambda found: f"#{ord(found[0])};", line) for line in _label(task)
        )
        lines.append(f'{node(ref)}["{label}"]:::{task["state"]}')
    for edge in graph.edges:
        link = "-->" if edge.type == "DEPENDS_ON" else "-.-"
        lines.append(f"{node(edge.target)} {link} {node(edge.source)}")
    states = {task["state"] for task in graph.tasks.values()}
    lines += [f"classDef {s} fill:{fill},color:#111" for s, fill in _FILLS.items() if s in states]
    if graph.centre:
        lines.append(f"style {node(graph.centre)} stroke-width:4px")
    return "flowchart LR\n" + _indented(lines)


def dot(graph: Graph) -> str:
    lines = ["rankdir=LR", 'node [shape=box, style="rounded,filled"]']
    for ref, task in graph.tasks.items():
        label = "\\n".join(line.translate(_DOT_ESCAPES) for line in _label(task))
        outline = ", penwidth=3" if ref == graph.centre else ""
        fill = _FILLS.get(task["state"], "white")
        lines.append(f'"{ref}" [label="{label}", fillcolor="{fill}"{outline}]')
    for edge in graph.edges:
        style = "" if edge.type == "DEPENDS_ON" else " [style=dashed, dir=none, constraint=false]"
        lines.append(f'"{edge.target}" -> "{edge.source}"{style}')
    return f"digraph {{\n{_indented(lines)}}}\n"


def _label(task: Json) -> tuple[str, str]:
    title = harmless_line(task["title"])
    if len(title) > _TITLE_CHARACTERS:
        title = f"{title[: _TITLE_CHARACTERS - 1]}…"
    return f"{task['ref']} ({task['state'].lower().replace('_', ' ')})", title


def _indented(lines: list[str]) -> str:
    return "".join(f"  {line}\n" for line in lines)
