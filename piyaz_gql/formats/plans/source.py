"""A Markdown plan as it arrives: by itself, or wrapped with its path and the files beside it."""

import re
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from piyaz_gql.formats.entry import Entry
from piyaz_gql.formats.findings import Findings
from piyaz_gql.formats.fitting import check_count
from piyaz_gql.formats.lines import NOT_UTF8, bad_line, json_document, whole_text
from piyaz_gql.model.plan_places import MARKDOWN_BYTES, WRAPPED_PLAN, starts_as_json

_LINE_END = re.compile(r"\r\n?")


@dataclass
class Source:
    text: str
    path: PurePosixPath | None = None  # from the top of its repository
    beside: dict[str, str] = field(default_factory=dict)  # texts, by the name of their file


def read_source(path: Path, findings: Findings) -> Source:
    with path.open("rb") as file:
        is_wrapped = starts_as_json(file)
    # JSON may spell a character in six bytes.
    limit = 6 * MARKDOWN_BYTES if is_wrapped else MARKDOWN_BYTES
    check_count(path.stat().st_size, limit, "bytes for a Markdown plan")
    values = json_document(path) if is_wrapped else {"text": whole_text(path)}
    if "\0" in str(values.get("text"))[:2]:  # UTF-16 with no byte order mark
        raise bad_line(1, NOT_UTF8)
    upload = Entry(values, "The plan", "the plan", findings)
    if not isinstance(files := values.get("beside", {}), dict):
        raise bad_line(1, f"`beside` of a {WRAPPED_PLAN} must hold texts by their files' names")
    beside = Entry(files, "Beside the plan", "beside the plan", findings)
    source = Source(
        _LINE_END.sub("\n", upload.text("text")),
        PurePosixPath(name) if (name := upload.label("path")) else None,
        {beside.storable(name, "name"): _LINE_END.sub("\n", beside.text(name)) for name in files},
    )
    size = len(source.text) + sum(map(len, source.beside.values()))
    check_count(size, MARKDOWN_BYTES, "characters for a Markdown plan and its requirements")
    return source
