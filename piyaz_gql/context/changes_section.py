"""For a reviewer: what the work changed, and how its check went."""

from piyaz_gql.context.markdown import after_label, as_item
from piyaz_gql.context.parts import Entry, Part
from piyaz_gql.context.sheet import SHORT_TEXT_FLOOR, Sheet
from piyaz_gql.model.run_wording import describe_changes, describe_check
from piyaz_gql.model.runs import FileChange


def changes(sheet: Sheet) -> list[Part]:
    if not (runs := sheet.around.runs):
        return []
    check = describe_check(runs.last_check) if runs.last_check else "has not been run"
    text = sheet.own(after_label(f"It {check}", "  "), "check's result", floor=SHORT_TEXT_FLOOR)
    parts: list[Part] = ["- The check:", text, "\n"]
    if run := runs.last_change:
        files = [_file(sheet, change) for change in runs.changes]
        counts = describe_changes(run.files_changed, run.lines_added, run.lines_removed)
        parts += [
            f"- The diff: `piyaz-gql diff {sheet.task.ref}`\n- Changed: {counts}\n",
            *sheet.entries(files, "changed files", indent="  "),
        ]
    return parts


def _file(sheet: Sheet, change: FileChange) -> Entry:
    counts = "binary" if change.added is None else f"+{change.added} -{change.removed or 0}"
    path = sheet.own(as_item(change.path, "    "), "changed file")
    return Entry(["  - ", path, f" ({'deleted' if change.is_deleted else counts})\n"])
