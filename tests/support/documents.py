"""Reads contexts as a CommonMark parser does."""

from markdown_it import MarkdownIt

_PARSER = MarkdownIt("commonmark")


def briefing(api, ref, depth="AGENT", max_bytes=32000, earlier_work=0):
    asked = f"depth: {depth}, maxBytes: {max_bytes}, earlierWork: {earlier_work}"
    parts = "markdown sections { kind markdown } omissions { section taskRef what count }"
    return api.task(ref, f"context({asked}) {{ {parts} }}")["context"]


def top_level_headings(markdown):
    tokens = _PARSER.parse(markdown)
    return [
        (token.tag, tokens[place + 1].content)
        for place, token in enumerate(tokens)
        if token.type == "heading_open" and token.level == 0
    ]


def kinds(context):
    return [section["kind"] for section in context["sections"]]


def section(context, kind):
    return next((part["markdown"] for part in context["sections"] if part["kind"] == kind), "")


def entries(markdown):
    """The first lines of the items of its lists."""
    return [line for line in markdown.splitlines() if line.startswith("- ")]


def named(context, kind):
    return section(context, kind).split("**")[1::2]


def size(context):
    return len(context["markdown"].encode())


def assert_sound(context, max_bytes):
    """What holds for every document, whatever is in the graph."""
    assert size(context) <= max_bytes, context
    if context["omissions"]:
        assert size(context) >= 0.8 * max_bytes, context
    assert "".join(part["markdown"] for part in context["sections"]) == context["markdown"]
    ours = [part["markdown"].split("\n")[1][3:] for part in context["sections"][1:]]
    (first, _), *others = top_level_headings(context["markdown"])
    assert (first, others) == ("h1", [("h2", heading) for heading in ours])
