"""Whatever is in the graph, a document keeps its budget and its own headings."""

from hypothesis import given, settings
from hypothesis import strategies as st
from support.client import NOTE, edge
from support.documents import assert_sound, briefing, size, top_level_headings

PIECES = [
    *("\n", "\r", "\r\n", "\n\n", "\u2028", "\x85", "\t", "    ", "\0", "\\"),
    *("# Forged", "## Acceptance criteria", "```", "~~~", "---", "===", "- ", "> ", "1. "),
    *("<!--", "<script>", "<h2>", "[a]: b", "word ", "é", "用户", "😀"),
]
DEPTHS = ["SUMMARY", "WORKING", "AGENT", "PLANNING", "REVIEW"]
REPORT_HEADINGS = {
    *("Needs a person", "Description", "Progress", "Under way", "Ready", "Blocked"),
    *("Critical path", "Finished", "Sent back", "Cancelled", "Added", "Decisions", "Rules"),
}


def texts(longest):
    run = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join)
    repeats = st.sampled_from([1, 1, 3, 40, 900])
    return st.builds(lambda text, n: (text * n)[: longest - 1] + "x", run, repeats)


def lists(longest):
    def numbered(text, count):
        return [f"{text[: longest // (1 + count // 10) - 4]}{n}" for n in range(count)]

    return st.builds(numbered, texts(longest), st.sampled_from([0, 1, 3, 30, 200]))


TASKS = st.fixed_dictionaries(
    {
        "title": texts(1000),
        "status": st.sampled_from(["DONE", "PLANNED", "CANCELLED", "IN_REVIEW"]),
        "description": texts(40_000),
        "implementationPlan": texts(40_000),
        "executionRecord": texts(40_000),
        "acceptanceCriteria": lists(3000),
        "decisions": lists(3000),
        "tags": lists(200),
        "files": lists(400),
        "prUrl": st.sampled_from([None, "https://example.com/" + "p" * 3000]),
    }
)


@settings(max_examples=15)
@given(
    subject=TASKS,
    other=TASKS,
    note=texts(5000),
    crowd=st.sampled_from([1, 3, 23]),
    max_bytes=st.sampled_from([4000, 4001, 9000, 32_000, 100_000]),
)
def test_budget_and_headings_hold(api, subject, other, note, crowd, max_bytes):
    rules = [{"text": text, "paths": subject["files"][:3]} for text in other["decisions"]]
    about = {"title": subject["title"], "description": other["description"]}
    project = api.new_project(**about, rules=rules)
    facts = {"externalId": other["title"], "assignees": subject["tags"], "parentId": "parent"}
    tasks, edges = {"subject": subject | facts | {"status": "PLANNED"}}, []
    tasks["epic"] = other | {"status": "DRAFT", "externalId": "cited-1"}
    tasks["parent"] = subject | {"status": "PLANNED", "parentId": "epic", "title": "See cited-1"}
    tasks["question"] = other | {"kind": "QUESTION", "status": "DONE"}
    edges.append(edge("parent", "question"))
    slim = other | {"tags": [], "files": [], "decisions": other["decisions"][:30]}
    for n in range(crowd):
        tasks |= {f"{name}{n}": slim for name in ("far", "dependent")}
        tasks[f"near{n}"] = slim | {"status": subject["status"], "parentId": "parent"}
        tasks[f"bare{n}"] = {"title": other["title"], "parentId": "subject"}
        pairs = [("subject", f"near{n}"), (f"near{n}", f"far{n}"), (f"dependent{n}", "subject")]
        edges += [edge(*pair, note=f"{note} {NOTE}") for pair in pairs]
        edges.append(edge(f"far{n}", "subject", "RELATES_TO", f"{note} {NOTE}"))
    ref = api.plan(project, tasks, edges)["subject"]
    api.update(ref, status="IN_REVIEW", branch=other["title"], commit=other["title"])
    api.do("reviewSubmit", taskId=ref, verdict="REQUEST_CHANGES", note=note)
    api.update(ref, handoverNote=f"{note} again")

    for depth in DEPTHS:
        context = briefing(api, ref, depth, max_bytes)
        assert_sound(context, max_bytes)
        marks = context["markdown"].count("[cut: read") + context["markdown"].count(" more: read")
        assert marks == len(context["omissions"])
        if not context["omissions"]:
            assert context == briefing(api, ref, depth, 2_000_000)
        else:
            assert size(briefing(api, ref, depth, max_bytes + 30_000)) > max_bytes

    api.update(ref, addDecisions=[f"{note} decided"])
    asked = f'overview(maxBytes: {max_bytes}) digest(since: "2020-01-01", maxBytes: {max_bytes})'
    for report in api.project(project, asked).values():
        assert len(report.encode()) <= max_bytes
        assert {title for _, title in top_level_headings(report)[1:]} <= REPORT_HEADINGS
