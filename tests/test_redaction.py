"""A secret that was pasted anywhere is found nowhere once it has been redacted."""

import json
import os
import pty
import subprocess
import textwrap
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from threading import Event

import pytest
from graphql import (
    build_client_schema,
    get_introspection_query,
    get_named_type,
    is_input_object_type,
)
from support.client import TASK, Api, edge, unique
from support.servers import COMMAND, environment, eventually
from support.stored_runs import RUN, new_run, report, run_of, start

from piyaz_gql.model.redacting import Secret

REDACTED = "redacted occurrences taskRefs"
# String inputs that cannot hold a secret for longer than their request.
NEVER_STORED = {
    "ClaimReleaseInput.claimToken",
    "ClaimRenewInput.claimToken",
    "QuestionAskInput.claimToken",
    "ReviewSubmitInput.claimToken",
    "TaskUpdateInput.claimToken",
    "ProjectCreateInput.identifier",  # twelve letters and digits; redacting it is refused
    "ProjectRedactInput.text",
    "TokenRenewInput.name",  # only looked up
}


def redact(api, project, text, **given):
    return api.do("projectRedact", REDACTED, projectId=project, text=text, preview=False, **given)


def holders(driver, word):
    """Every node and relationship of the whole database that has the word, in any case."""
    query = """CALL () { MATCH (x) RETURN x UNION ALL MATCH ()-[x]->() RETURN x }
    UNWIND keys(x) AS key UNWIND x[key] AS value
    WITH key, value WHERE toLower(toString(value)) CONTAINS toLower($word)
    RETURN DISTINCT key"""
    return {key for (key,) in driver.execute_query(query, word=word).records}


def restored(api, project):
    backup = api.export(project)
    api.do("projectDelete", projectId=project, preview=False)
    response = api.import_file(backup)
    assert response.is_success, response.text


def string_inputs(kind, value=None):
    """Those that an input type has, or of these, the ones that `value` gives."""
    found = set()
    for name, field in kind.fields.items():
        if value is not None and not value.get(name):
            continue
        inner = get_named_type(field.type)
        if inner.name == "String":
            found.add(f"{kind.name}.{name}")
        elif is_input_object_type(inner):
            given = None if value is None else value[name]
            for item in given if isinstance(given, list) else [given]:
                found |= string_inputs(inner, item)
    return found


class Planter:
    """Fills every string that a call leaves out with the secret, and notes which it has used."""

    def __init__(self, api, secret, word):
        self.api, self.secret, self.word = api, secret, word
        self.mutations = build_client_schema(api.query(get_introspection_query())).mutation_type
        self.serials, self.used, self.keyed = count(), set(), []

    def input_of(self, mutation):
        return get_named_type(self.mutations.fields[mutation].args["input"].type)

    def text(self, name=""):
        serial = next(self.serials)
        if name.lower().endswith(("url", "links")):
            return f"https://me:{self.word}@example.com/{serial}/pull/1?key={self.word}"
        return f"Number {serial} holds {self.secret.swapcase() if serial % 2 else self.secret} too"

    def filled(self, kind, given):
        values = dict(given)
        for name, field in kind.fields.items():
            inner = get_named_type(field.type)
            is_list = str(field.type).startswith("[")
            if name in given and is_input_object_type(inner):
                items = [
                    self.filled(inner, it) for it in (given[name] if is_list else [given[name]])
                ]
                values[name] = items if is_list else items[0]
            elif inner.name == "String" and f"{kind.name}.{name}" not in NEVER_STORED:
                values.setdefault(name, [self.text(name)] if is_list else self.text(name))
        return values

    def do(self, mutation, select=None, /, **given):
        payload = get_named_type(self.mutations.fields[mutation].type)
        select = select or ("hints { message }" if "hints" in payload.fields else "__typename")
        given = self.filled(self.input_of(mutation), given)
        self.used |= string_inputs(self.input_of(mutation), given)
        if "idempotencyKey" in given:
            self.keyed.append((mutation, select, given))
        return self.api.do(mutation, select, **given)

    def unused(self):
        every = set().union(*(string_inputs(self.input_of(it)) for it in self.mutations.fields))
        return every - self.used - NEVER_STORED


def plant_everywhere(planter):
    do, project = planter.do, unique()
    do("projectCreate", identifier=project, rules=[{}])
    do("projectUpdate", projectId=project, addRules=[{}], removeRules=["r1"])
    a, b, c, d, e, f = (f"{project}-{number}" for number in range(1, 7))
    plan = [{"task": {}} for _ in range(6)]
    link = {"edgeType": "DEPENDS_ON"}
    do("planApply", "created { key }", projectId=project, tasks=plan, addRules=[{}])
    do(
        "planApply",
        projectId=project,
        tasks=[],
        edges=[{"sourceTaskId": b, "targetTaskId": a, **link}],
    )
    ends = {"dependsOn": [{"targetTaskId": a}], "relatesTo": [{"targetTaskId": b}]}
    do("taskCreate", projectId=project, task=ends)
    do("taskUpdate", taskId=a, editCriteria=[{"id": "c1"}], supersedeDecisions=[{"id": "d1"}])
    for source, mutation in (c, "edgeUpdate"), (f, "edgeRemove"):
        ends = {"sourceTaskId": source, "targetTaskId": a, "edgeType": "RELATES_TO"}
        made = do("edgeCreate", "edge { id note }", **ends)["edge"]
        do(mutation, "edge { note }", edgeId=made["id"])
    do("taskDelete", taskId=f, preview=False)

    def claim(task):
        return {
            "taskId": task,
            "claimToken": do("claimAcquire", "claimToken", taskId=task)["claimToken"],
        }

    do("claimRelease", **claim(c))
    question = do("questionAsk", "question { ref }", **claim(c))["question"]["ref"]
    do("questionAnswer", questionId=question)
    do("taskUpdate", **claim(d), status="IN_REVIEW")
    do("reviewSubmit", taskId=d, verdict="REQUEST_CHANGES")
    held = claim(e)
    do("claimRenew", **held)
    do("taskUpdate", **held)
    do("taskUpdate", **held, unmetCriteria=[{"id": "c1"}])
    do("taskTell", taskId=e)
    do("taskUpdate", taskId=d, status="IN_REVIEW", handoverNote=None)
    do("reviewSubmit", taskId=d, verdict="APPROVE", force=True)
    do("taskShip", projectId=project)
    do("taskRevert", taskId=d)
    do("taskUpdate", taskId=c, status="DONE")
    do("taskUpdate", taskId=c)
    do("taskAcknowledge", taskId=c)
    do("taskRedo", taskId=c)
    run = {"id": new_run()["id"], "taskId": a, "kind": "IMPLEMENT"}
    do("runReport", projectId=project, runs=[run | {"changes": [{"isDeleted": True}]}])
    for _ in range(2):
        do("runnerReport", projectId=project, state="PAUSED")
    name = do("tokenCreate", "token { name }", role="WRITE", projectIds=[project])["token"]["name"]
    do("tokenRevoke", "token { name }", name=name)
    with Api(planter.api.url, do("tokenCreate", "secret", role="WRITE")["secret"]) as actor:
        actor.update(b, title="Changed under a token whose name holds it")
    return project, held


def test_a_secret_in_every_string_input_is_found_nowhere(api, other_api, driver):
    word = unique("Hunter")
    planter = Planter(api, word, word)
    project, held = plant_everywhere(planter)
    assert planter.unused() == set()

    def shown():
        """By the other process, which has kept what it could from the time before."""
        order = f"executionOrder {{ nodes {{ task {{ {TASK} }} }} }}"
        path = "criticalPath { tasks { nodes { title } } }"
        parts = f"title description categories rules {{ text paths tags }} overview {order} {path}"
        tasks = other_api.every(project, "tasks", "ref pastAttempts { worker note }")
        return {
            "project": other_api.project(project, parts),
            "tasks": tasks,
            "runs": other_api.every(project, "runs", RUN),
            "runners": other_api.project(project, "runners { name reason }"),
            "contexts": [other_api.context(task["ref"]) for task in tasks],
            "events": other_api.every(project, "history", "summary before after worker actor"),
            "replays": [api.do(name, select, **given) for name, select, given in planter.keyed],
            "export": other_api.export(project).decode(),
        }

    def places():
        return {name for name, it in shown().items() if word.lower() in json.dumps(it).lower()}

    def found():
        return other_api.every(project, "tasks", "ref", f'filter: {{text: "{word}"}}')

    assert places() == set(shown()) and found()
    assert {"terms", "answer", "past_attempts", "rules", "claim_note"} <= holders(driver, word)
    revision = api.revision(project)
    preview = api.do("projectRedact", REDACTED, projectId=project, text=word)
    assert not preview["redacted"] and api.revision(project) == revision and found()

    assert redact(api, project, word) == preview | {"redacted": True}

    assert preview["taskRefs"] == [f"{project}-{number}" for number in range(1, 10)]
    assert (holders(driver, word), places(), found()) == (set(), set(), [])
    assert [event["type"] for event in api.events(project)[revision:]] == ["PROJECT_REDACTED"]
    assert redact(api, project, word)["occurrences"] == 0
    api.do("claimRenew", **held)
    restored(api, project)


@pytest.mark.parametrize(
    "shape", ["{}\"quo\\ted'", "{}\nsecond\tline", "пароль{}", "a.*(b{}", '\\"\\"\\"\\"{}']
)
def test_it_is_found_however_storage_or_quoting_has_spelt_it(api, driver, project, shape):
    word = unique("k").lower()
    secret = shape.format(word)
    api.do("projectUpdate", projectId=project, addRules=[{"text": f"Never print {secret}."}])
    task = api.new_task(project, description=f"{secret.upper()} or {json.dumps(secret)}")
    token = api.do("claimAcquire", taskId=task, worker="first")["claimToken"]
    api.do("claimRelease", taskId=task, claimToken=token, handoverNote=secret, idempotencyKey="k")

    assert redact(api, project, f"{secret}\n")["taskRefs"] == [task]

    assert holders(driver, word) == set()
    assert api.project(project, "rules { text }")["rules"] == [{"text": "Never print [redacted]."}]
    assert api.task(task, "description pastAttempts { note }") == {
        "description": '[redacted] or "[redacted]"',
        "pastAttempts": [{"note": "[redacted]"}],
    }


@pytest.mark.parametrize(
    ("rest", "title"), [("x" * 300, "Is [redacted]…"), (" \r\nand more", "Is [redacted]")]
)
def test_what_a_cut_title_kept_of_it_goes_too(api, driver, project, rest, title):
    word = unique("k").lower()
    secret = word + rest
    asked = {"taskId": api.new_task(project), "text": f"Is {secret} still valid?"}
    question = api.do("questionAsk", "question { ref }", **asked)["question"]["ref"]
    redact(api, project, secret)
    assert api.task(question, "title") == {"title": title}
    assert holders(driver, word) == set()


def test_it_goes_from_the_search_words_of_a_task_that_was_just_edited_clean(api, driver, project):
    word = unique("secret")
    ref = api.new_task(project, description=word)
    assert api.project(project, f'tasks(filter: {{text: "{word}"}}) {{ totalCount }}') == {
        "tasks": {"totalCount": 1}
    }
    api.update(ref, description="Clean")

    redact(api, project, word)

    assert holders(driver, word) == set()


def test_values_stay_unique_and_within_their_limits(api, project):
    twins = ["Abcdefgh", "aBCDEFGH", "[redacted]"]
    links = ["https://abcdefgh.example/a", "https://example.com/abcdefgh"]
    full = "x" * 992 + "abcdefgh"
    tasks = [api.new_task(project, full, externalId=it, tags=twins, links=links) for it in twins]

    redact(api, project, "abcdefgh")
    restored(api, project)

    assert api.task(tasks[0], "title tags links { url }") == {
        "title": "x" * 992 + "[redact]",
        "tags": ["[redacted]"],
        "links": [
            {"url": "https://%5Bredacted%5D.example/a"},
            {"url": "https://example.com/[redacted]"},
        ],
    }
    assert [api.task(ref, "externalId")["externalId"] for ref in tasks] == [
        f"[redacted] {tasks[0]}",
        f"[redacted] {tasks[1]}",
        "[redacted]",
    ]


def test_the_product_s_own_words_and_other_projects_are_left_alone(api):
    (project, task), (_, other) = (api.graph("A>B(in_progress)") for _ in range(2))
    for ref in (task["B"], other["B"]):
        api.update(ref, description="It is in_progress")
    api.do("projectUpdate", projectId=project, status="ARCHIVED")
    redact(api, project, "in_progress")
    assert [api.task(ref, "status description") for ref in (task["B"], other["B"])] == [
        {"status": "IN_PROGRESS", "description": "It is [redacted]"},
        {"status": "IN_PROGRESS", "description": "It is in_progress"},
    ]


def test_what_cannot_be_redacted_is_refused_without_being_repeated(api):
    project = api.new_project(identifier=unique("LONG")[:12])
    for text in ("sevench", "   short   ", "Redacted", project.lower()):
        (error,) = api.attempt("projectRedact", REDACTED, projectId=project, text=text)[
            "userErrors"
        ]
        assert (error["code"], error["field"][-1]) == ("INVALID_INPUT", "text")
        assert text not in error["message"]
    with Api(api.url, api.do("tokenCreate", name=unique(), role="WRITE")["secret"]) as writer:
        refused = writer.attempt("projectRedact", REDACTED, projectId=project, text="long enough")
    assert refused["userErrors"][0]["code"] == "FORBIDDEN"


def test_a_large_project_is_redacted_while_writes_copy_the_secret(api, other_api, driver):
    word, size, stop, moved = unique("Hunter"), 1_500, Event(), []
    issues = ({"id": f"i-{n}", "title": "Holds it", "description": word} for n in range(size))
    project = api.import_file("\n".join(map(json.dumps, issues))).json()["project"]["identifier"]
    api.do("edgeCreate", **edge(f"{project}-{size}", f"{project}-1", note=f"Reads {word} there"))

    def move_it_into_history():
        for number in range(1, size):
            moved.append(other_api.update(f"{project}-{number}", description="Gone"))
            if stop.is_set():
                return

    with ThreadPoolExecutor() as pool:
        writing = pool.submit(move_it_into_history)
        eventually(lambda: moved or writing.done())
        try:
            answer = redact(api, project, word)
        finally:
            stop.set()
        writing.result()

    assert len(answer["taskRefs"]) == size and holders(driver, word) == set()
    assert api.task(f"{project}-1", "description") == {"description": "Gone"}


LINES = [
    "-----BEGIN KEY-----",
    "MIIEvQ7wBADANBgkqhkiG9w0",
    "",
    'a "second" line',
    "-----END KEY-----",
]
KEY = "\n".join(LINES)


@pytest.mark.parametrize("given", [KEY, KEY.replace("\n", "\r\n"), textwrap.indent(KEY, "  ")])
@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        *((f"a {end.join(LINES)} b", "a [redacted] b") for end in ("\r\n", "\r", "\u2028", " ")),
        *(
            ("".join(f"{margin}{line}\n" for line in LINES) + "b", f"{margin}[redacted]\nb")
            for margin in ("    ", "\t", "> > ", "+", "# ", "E   ", "web_1 | 12:00:01 ", "\x1b[31m")
        ),
        ("\r\n".join(f'  "{line}\\n" +' for line in LINES), '  "[redacted]\\n" +'),
        (json.dumps(textwrap.indent(KEY, "> ").replace("\n", "\r\n")), '"> [redacted]"'),
        (json.dumps(KEY).replace("\\n", "\\\\n"), '"[redacted]"'),
        ("cut\n" + "\n".join(LINES[3:]), "cut\n[redacted]"),
        (f"Printing {LINES[1]} now", "Printing [redacted] now"),
        (f"{LINES[0]} MIIEvQ7wBAD…", "[redacted]…"),
    ],
)
def test_a_secret_of_several_lines_is_found_whatever_lies_between_them(given, stored, expected):
    redacted = Secret(given.strip()).taken_from(stored)
    assert redacted in (expected, f"{LINES[0]} {expected}")
    assert "MIIEvQ" not in redacted and "second" not in redacted


def test_an_ordinary_line_of_a_secret_is_left_where_it_stands_alone():
    text = f"Keys open with {LINES[0]} and, after much else, close with {LINES[-1]} as a rule."
    assert Secret(KEY).taken_from(text) == text


def test_a_key_is_found_indented_in_a_note_and_across_the_reports_of_a_log(api, driver, project):
    words = [unique("k") for _ in range(3)]
    key = "".join(f"{word} is a line\n" for word in words)
    task = api.new_task(project, description=key.replace("\n", "\r\n"))
    api.update(task, handoverNote=textwrap.indent(key, "    "))
    api.new_task(project, description=key.partition("\n")[2])
    run = start(api, project, task, log=key[:4], diff=textwrap.indent(key, "+"))
    report(api, project, {"id": run, "log": key[4:]})

    redact(api, project, key)

    assert [holders(driver, word) for word in words] == [set()] * 3
    report(api, project, {"id": run, "log": "more", "logOffset": len(key)})
    assert run_of(api, run, f"log diff new: log(after: {len(key)})") == {
        "log": "[redacted]\nmore",
        "diff": "+[redacted]\n",
        "new": "more",
    }


def test_the_prompt_does_not_show_what_is_typed(api, project):
    api.new_task(project, description="first line of it\nhunter2hunter2")
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    variables = environment(PIYAZ_GQL_URL=api.url, PIYAZ_GQL_TOKEN=api.token)
    with subprocess.Popen([*COMMAND, "redact", project], **streams, env=variables):
        os.close(theirs)
        shown = b""
        while b"Ctrl-D" not in shown:
            shown += os.read(ours, 1024)
        os.write(ours, b"first line of it\nhunter2hunter2\n\x04")
        while b"occurrence" not in shown:
            shown += os.read(ours, 1024)
    os.close(ours)
    assert b"Found 1 occurrence" in shown and b"hunter2" not in shown
