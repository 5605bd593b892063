"""Selecting parts by a list in which a comma may part two names or belong to one."""

from collections.abc import Collection, Iterator, Sequence
from unicodedata import normalize


def names_in(lists: Sequence[str], known: Collection[str]) -> Iterator[str]:
    """The names as the model spells them: it may hold accents apart from letters, or joined."""
    spellings: dict[str, list[str]] = {}
    for name in known:
        spellings.setdefault(normalize("NFC", name), []).append(name)
    longest = 1 + max((name.count(",") for name in spellings), default=0)
    for text in lists:
        if not isinstance(text, str):  # The caller refuses it.
            yield text
            continue
        for name in _names(normalize("NFC", text), spellings, longest):
            yield from spellings.get(name, [name])


def _names(text: str, known: Collection[str], longest: int) -> Iterator[str]:
    """The names in a list, taking at each place the longest that the model has.

    No known name has more than `longest` pieces between commas.
    """
    pieces = text.split(",")
    while pieces:
        for count in range(min(len(pieces), longest), 0, -1):
            name = ",".join(pieces[:count])
            if name in known or (name := name.strip()) in known:
                break
        yield name
        del pieces[:count]
