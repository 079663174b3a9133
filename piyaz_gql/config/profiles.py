"""The agents that a run may use, and which of them gets a task."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

# In the order in which to suggest them: Gemini CLI serves the fewest kinds of account.
PROGRAMS = ("claude", "codex", "opencode", "gemini")


@dataclass(frozen=True)
class Price:
    """Dollars for a million tokens."""

    input: float
    output: float
    cached: float | None = None  # for input that was read from a cache; by default as `input`


@dataclass(frozen=True, kw_only=True)
class Profile:
    name: str
    program: str | None = None
    command: tuple[str, ...] = ()  # the whole command; `program` then only says how to read it
    args: tuple[str, ...] = ()  # added to the command
    model: str | None = None
    tags: tuple[str, ...] = ()
    from_attempt: int = 1
    fallback: str | None = None
    price: Price | None = None
    limit_pattern: str | None = None
    executable: str | None = None  # where the first word of its command was found


@dataclass(frozen=True)
class Profiles:
    default: Profile
    reviewer: Profile | None = None
    specialists: tuple[Profile, ...] = ()  # they take tasks by their tags, or from an attempt on
    by_name: Mapping[str, Profile] = field(default_factory=dict)  # where fallbacks are found

    @property
    def uses_tags(self) -> bool:
        return any(profile.tags for profile in self.specialists)

    @property
    def builders(self) -> list[Profile]:
        """Every profile that may get a task."""
        chains = map(self._with_fallbacks, [self.default, *self.specialists])
        return list(dict.fromkeys(profile for chain in chains for profile in chain))

    def for_task(self, tags: Collection[str], attempt: int) -> list[Profile]:
        """The first choice, then its fallbacks. A later `from_attempt` counts before a tag."""
        folded = {tag.casefold() for tag in tags}
        fitting = [
            profile
            for profile in self.specialists
            if profile.from_attempt <= attempt
            and (not profile.tags or any(tag.casefold() in folded for tag in profile.tags))
        ]
        best = max(fitting, key=lambda one: (one.from_attempt, bool(one.tags)), default=None)
        return self._with_fallbacks(best or self.default)

    def named(self, name: str) -> Profile:
        """One with nothing but the name, if it has been removed since."""
        every = [*self.builders, *self.for_review()]
        return next((profile for profile in every if profile.name == name), Profile(name=name))

    def for_review(self) -> list[Profile]:
        return self._with_fallbacks(self.reviewer) if self.reviewer else []

    def _with_fallbacks(self, first: Profile) -> list[Profile]:
        chain = [first]
        # Two profiles may each fall back on the other.
        while (name := chain[-1].fallback) and all(name != profile.name for profile in chain):
            chain.append(self.by_name[name])
        return chain
