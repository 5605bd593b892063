"""Text for a terminal: names that must stay text, and commands that can be pasted."""

import os
import re
import shlex
from collections.abc import Iterable

# Control characters, line breaks, changes of writing direction, and bytes that were not Unicode.
_ACTIVE = "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"


def escaped(text: object) -> str:
    """One line of text, with whatever a terminal would act on spelled as Python spells it."""
    return re.sub(_ACTIVE, lambda found: ascii(found[0])[1:-1], str(text))


def current_shell() -> str:
    """Which quoting the user's shell reads: "posix", "cmd" or "powershell"."""
    if os.name != "nt" or "MSYSTEM" in os.environ:  # Git Bash sets it.
        return "posix"
    return "cmd" if "PROMPT" in os.environ else "powershell"  # Only cmd.exe sets it.


def command_line(words: Iterable[str], shell: str) -> str:
    """The line that makes `shell` pass just these words to a program."""
    quote = {"posix": _for_posix, "cmd": _for_cmd, "powershell": _for_powershell}[shell]
    return escaped(" ".join(map(quote, words)))


def _for_posix(word: str) -> str:
    if not re.search(_ACTIVE, word):
        return shlex.quote(word)
    return "$'" + "".join(f"\\x{byte:02x}" for byte in os.fsencode(word)) + "'"


def _for_cmd(word: str) -> str:
    """Double quotes, which PowerShell reads too. cmd.exe expands %NAME% even inside them, so
    each % stands between two quoted pieces, where what follows it is no variable's name."""
    if re.fullmatch(r"(?!-\w)[\w./\\:=+-]+", word):
        return word
    # The program halves the backslashes before a quote, and reads "" as one quote.
    pieces = (re.sub(r'(\\*)("|\Z)', r"\1\1\2\2", piece) for piece in word.split("%"))
    return "%".join(f'"{piece}"' for piece in pieces)


def _for_powershell(word: str) -> str:
    if not re.search('[$`%"\u201c-\u201e]', word):
        return _for_cmd(word)
    return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", word) + "'"
