"""What the commands that write have in common: sending a mutation, and saying what came of it."""

import re

from piyaz_gql.cli.options import command_line
from piyaz_gql.cli.output import show_json, show_text, tell
from piyaz_gql.client import Client, Failure, Json, Refused
from piyaz_gql.client.requests import WRITE_PATIENCE_SECONDS
from piyaz_gql.model.names import listed

HINTS = "hints { code message taskRefs }"
NOW_READY = "nowReady { ref }"
TASK = "ref title kind status state stale version"
CHANGED_TASK = f"task {{ {TASK} }} {NOW_READY} {HINTS}"

# The server speaks of its inputs and mutations, which go by other names here.
_OUR_WORDS = {
    "claimToken": "--claim",
    "overrideClaim": "--override",
    "acknowledgeRevision": "--acknowledge",
    "contextChanges": "changes",
    "executionRecord": "record",
    "leaseSeconds": "--lease, in seconds,",
    "`attention`": "`piyaz-gql inbox`",
    "reviewSubmit": "`piyaz-gql approve` or `reject`",
    "questionAnswer": "`piyaz-gql answer`",
    "resetAttempts": "`piyaz-gql retry`",
}
_QUOTED_OR_WORD = re.compile(r"(?<!\w)'[^']*'|`attention`|\w+")


class Writer(Client):
    def __init__(self, url: str, token: str | None, as_json: bool) -> None:
        super().__init__(url, token, WRITE_PATIENCE_SECONDS)
        self.as_json = as_json
        self._url_as_given = url

    def send(self, mutation: str, select: str, /, **given: object) -> Json:
        """None and an empty list stand for an option that was not given."""
        try:
            return self.mutate(mutation, select, **present(given))
        except Refused as refusal:
            raise self.explained(refusal) from None

    def explained(self, refusal: Refused) -> Failure:
        if self.as_json:
            show_json({"userErrors": refusal.errors})
        return Failure(_in_our_words(str(refusal)), refusal.exit_code)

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
                tell(f"To see what changed: {self.suggest('changes ' + hint['taskRefs'][0])}")

    def report_state(self, payload: Json) -> None:
        self.report(payload, f"{payload['task']['ref']} is {payload['task']['state']}.")

    def suggest(self, words: str) -> str:
        return command_line(self._url_as_given, words)


def present(given: Json) -> Json:
    return {name: value for name, value in given.items() if value is not None and value != []}


def _in_our_words(message: str) -> str:
    return _QUOTED_OR_WORD.sub(lambda found: _OUR_WORDS.get(found[0], found[0]), message)
