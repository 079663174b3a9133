"""The terms by which tasks are compared, to find earlier work that nobody linked.

A term is the stem of a word, or a file. The stems are lighter than those of search, with which
the suggestions for real projects were no better.
"""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from posixpath import splitext
from typing import NamedTuple

from piyaz_gql.model.records import Task
from piyaz_gql.model.words import all_terms

FILES_COMPARED = 50  # a task that touched more says little by any one of them
OPENING = 4_000  # characters of each text, so that a huge one costs no more than this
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


class Job(NamedTuple):
    """A task that is yet to be done."""

    terms: Counter[str]  # how often it names each
    words: dict[str, str]  # for each stem, the first word that has it


def of_finished(task: Task) -> dict[str, int]:
    """How many times each term counts."""
    files = task.files[:FILES_COMPARED]
    emphasised = [*_distinct_stems(task.title), *_distinct_stems(_path_words(files))]
    emphasised += file_terms(files)
    decided = " ".join([decision.text for decision in task.decisions])
    texts = (task.execution_record or "", task.description, decided)
    others = _distinct_stems(" ".join([text[:OPENING] for text in texts]))
    terms = dict.fromkeys(islice(dict.fromkeys(emphasised) | others, _MOST_TERMS), 1)
    for term in emphasised[:_MOST_TERMS]:
        terms[term] += EMPHASIS - 1
    return terms


def of_job(task: Task) -> Job:
    text = f"{task.description[:OPENING]} {(task.implementation_plan or '')[:OPENING]}"
    files = task.files[:FILES_COMPARED]
    mentioned = [w for w in f"{task.title} {text}".split() if "." in w and _FILE_NAME.search(w)]
    words = _words(task.title) * EMPHASIS + _words(f"{text} {_path_words(files)}")
    stems = list(map(_stem, words))
    terms = Counter(file_terms(files + mentioned) * EMPHASIS + stems)
    del terms[""]
    return Job(terms, dict(zip(reversed(stems), reversed(words), strict=True)))


def file_terms(paths: Iterable[str]) -> list[str]:
    """A file goes by its path, and by its bare name, which is how a text tends to mention it."""
    names = {name: None for path in paths for name in (path, re.split(r"[/\\]", path)[-1])}
    return [_FILE_MARK + _FILE_MARK.join(all_terms(name))[-100:] for name in names if name]


def is_file(term: str) -> bool:
    return term.startswith(_FILE_MARK)


def _path_words(paths: Iterable[str]) -> str:
    """Without the top folder and the extension, which most of a project's files share."""
    return " ".join([splitext(path.split("/", 1)[-1] or path)[0] for path in paths])


def _distinct_stems(text: str) -> dict[str, None]:
    return dict.fromkeys(filter(None, map(_stem, _words(text))))


def _words(text: str) -> list[str]:
    return all_terms(_HUMP.sub(r" \g<0>", text))


@lru_cache(maxsize=65_536)
def _stem(word: str) -> str:
    """Enough to join "parse", "parses", "parsed" and "parsing". Empty if the word tells nothing."""
    if len(word) < 2 or word in _COMMON or word.isdigit():
        return ""
    if word.endswith(_ENDINGS) and not word.endswith("ss"):
        for ending in _ENDINGS:
            if word.endswith(ending) and len(word) - len(ending) >= _SHORTEST_STEM:
                return word.removesuffix(ending)
    return word
