"""The terms by which tasks are compared, to find earlier work that nobody linked.

A term is the stem of a word, or a file. The stems are lighter than those of search, with which
the suggestions for real projects were no better.
"""

import re
from collections import Counter
from collections.abc import Iterable
from posixpath import splitext

from piyaz_gql.model.records import Task
from piyaz_gql.model.words import all_terms

FILES_COMPARED = 50  # a task that touched more says little by any one of them
_OPENING = 4_000  # characters of each text, so that a huge one costs a write no more than this
_MOST_TERMS = 400
EMPHASIS = 3  # how many times a word of a title or a path counts
_SHORTEST_STEM = 3
_FILE_MARK = "_"  # which no word holds

_HUMP = re.compile(r"[A-Z](?<=[a-z0-9].)(?=[a-z])")
_ENDINGS = ("ing", "ed", "es", "e", "s")
_FILE_NAME = re.compile(r"[\w-]\.[a-z]{1,5}\b")
_COMMON = frozenset(
    """
    about add added adds after all also an and any are as at be been before being both but by can
    could create created do does done each for from get had has have how if implement implemented
    in into is it its make may more must need needs new no not now of on once one only or other our
    out over same should so some such task tasks than that the their them then there these they
    this those to up update updated us use used uses using via was we were what when where which
    while who will with without work would you your
    across between through within
    appropriate complete completed comprehensive correctly ensure existing feature features
    functionality implementation include includes including like proper properly provide support
    """.split()
)


def of_finished(task: Task) -> list[str]:
    """A term is there as many times as it counts."""
    files = task.files[:FILES_COMPARED]
    emphasised = (
        _distinct_stems(task.title) + _distinct_stems(_path_words(files)) + file_terms(files)
    )
    decided = " ".join([decision.text for decision in task.decisions])
    texts = (task.execution_record or "", task.description, decided)
    others = _distinct_stems(" ".join([text[:_OPENING] for text in texts]))
    once = list(dict.fromkeys(emphasised + others))
    return once[:_MOST_TERMS] + emphasised[:_MOST_TERMS] * (EMPHASIS - 1)


def of_job(task: Task) -> Counter[str]:
    """How often a task that is yet to be done names each term."""
    text = _spec(task)
    files = task.files[:FILES_COMPARED]
    mentioned = [w for w in f"{task.title} {text}".split() if "." in w and _FILE_NAME.search(w)]
    emphasised = _stems(task.title) + file_terms(files + mentioned)
    return Counter(emphasised * EMPHASIS + _stems(f"{text} {_path_words(files)}"))


def file_terms(paths: Iterable[str]) -> list[str]:
    """A file goes by its path, and by its bare name, which is how a text tends to mention it."""
    names = {name: None for path in paths for name in (path, re.split(r"[/\\]", path)[-1])}
    return [_FILE_MARK + _FILE_MARK.join(all_terms(name))[-100:] for name in names if name]


def is_file(term: str) -> bool:
    return term.startswith(_FILE_MARK)


def spellings(job: Task) -> dict[str, str]:
    """For each of its stems, the first word that has it."""
    words = dict.fromkeys(
        _words(f"{job.title} {_spec(job)} {_path_words(job.files[:FILES_COMPARED])}")
    )
    return {_stem(word): word for word in reversed(words)}


def _path_words(paths: Iterable[str]) -> str:
    """Without the top folder and the extension, which most of a project's files share."""
    return " ".join([splitext(path.split("/", 1)[-1] or path)[0] for path in paths])


def _spec(task: Task) -> str:
    return f"{task.description[:_OPENING]} {(task.implementation_plan or '')[:_OPENING]}"


def _stems(text: str) -> list[str]:
    return [_stem(word) for word in _words(text) if _tells(word)]


def _distinct_stems(text: str) -> list[str]:
    return list({_stem(word): None for word in dict.fromkeys(_words(text)) if _tells(word)})


def _words(text: str) -> list[str]:
    return all_terms(_HUMP.sub(r" \g<0>", text))


def _tells(word: str) -> bool:
    return len(word) > 1 and word not in _COMMON and not word.isdigit()


def _stem(word: str) -> str:
    """Enough to join "parse", "parses", "parsed" and "parsing"."""
    if word.endswith(_ENDINGS) and not word.endswith("ss"):
        for ending in _ENDINGS:
            if word.endswith(ending) and len(word) - len(ending) >= _SHORTEST_STEM:
                return word.removesuffix(ending)
    return word
