"""What the commands that write have in common: sending a mutation, and saying what came of it."""

import re
import sys
from typing import Annotated

from typer import Option, confirm

from piyaz_gql.cli.options import command_line
from piyaz_gql.cli.output import show_json, show_text, tell
from piyaz_gql.client import Client, Failure, Json, Refused
from piyaz_gql.client.requests import WRITE_PATIENCE_SECONDS
from piyaz_gql.model.names import listed

HINTS = "hints { code message taskRefs }"
NOW_READY = "nowReady { ref }"
TASK = "id ref title kind status state stale version"
CHANGED_TASK = f"task {{ {TASK} }} {NOW_READY} {HINTS}"

Force = Annotated[
    bool, Option("--force", help="Even if the work is stale, blocked or changed since you read it.")
]
IfVersion = Annotated[
    int | None, Option(metavar="N", help="Refuse if the task has changed since this version.")
]

# The server speaks of its inputs and mutations, which go by other names here.
_OUR_WORDS = {
    "claimToken": "--claim",
    "overrideClaim": "--override",
    "acknowledgeRevision": "--acknowledge",
    "force": "--force",
    "notBefore": "--not-before",
    "contextChanges": "changes",
    "executionRecord": "record",
    "leaseSeconds": "--lease, in seconds,",
    "`attention`": "`piyaz-gql inbox`",
    "reviewSubmit": "`piyaz-gql approve` or `reject`",
    "questionAnswer": "`piyaz-gql answer`",
    "resetAttempts": "`piyaz-gql retry`",
}
_QUOTED_OR_WORD = re.compile(r"(?<!\w)'[^']*'|`attention`|\w+")


class Explained(Failure):
    """A refusal, in the command line's words."""

    def __init__(self, refusal: Refused) -> None:
        super().__init__(_in_our_words(str(refusal)), refusal.exit_code)
        self.code = refusal.code


class Writer(Client):
    def __init__(self, url: str, token: str | None, as_json: bool) -> None:
        super().__init__(url, token, WRITE_PATIENCE_SECONDS)
        self.as_json = as_json
        self._url_as_given = url
        self._claim_option = ""

    def send(self, mutation: str, select: str, /, **given: object) -> Json:
        """None and an empty list stand for an option that was not given."""
        if claim_token := given.get("claimToken"):
            self._claim_option = f" --claim {claim_token}"
        try:
            return self.mutate(mutation, select, **present(given))
        except Refused as refusal:
            raise self.explained(refusal) from None

    def explained(self, refusal: Refused) -> Explained:
        if self.as_json:
            show_json({"userErrors": refusal.errors})
        return Explained(refusal)

    def report(self, payload: Json, result: str) -> None:
        if self.as_json:
            show_json(payload)
            return
        show_text(f"{result}\n" if result else "")
        if refs := [task["ref"] for task in payload.get("nowReady", ())]:
            tell(f"Now ready: {listed(refs)}.")
        for hint in payload.get("hints", ()):
            tell(_in_our_words(hint["message"]))
            if hint["code"] == "STALE_CONTEXT" and hint["taskRefs"]:
                step = self.suggest(f"changes {hint['taskRefs'][0]}{self._claim_option}")
                tell(f"To see what changed: {step}")

    def report_state(self, payload: Json) -> None:
        self.report(payload, f"{payload['task']['ref']} is {payload['task']['state']}.")

    def suggest(self, words: str) -> str:
        return command_line(self._url_as_given, words)


def warn_first(warning: str, question: str, is_sure: bool) -> None:
    """Says what else a write will touch. A person at a terminal may still back out."""
    tell(warning)
    if not is_sure and sys.stdin.isatty() and not confirm(question, err=True):
        raise Failure("Nothing was changed.")


def present(given: Json) -> Json:
    return {name: value for name, value in given.items() if value is not None and value != []}


def _in_our_words(message: str) -> str:
    return _QUOTED_OR_WORD.sub(lambda found: _OUR_WORDS.get(found[0], found[0]), message)
