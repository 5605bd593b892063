"""Respelling what ISO 10303-21 allows but OpenCascade's lexer trips over.

It ends a string at any quote before a comma or a bracket, even a doubled one, and at no quote that
a tab or a comment follows. It also needs an entity's number and its = on one line.
"""

import re

_COMMENT = rb"/\*(?:[^*]|\*(?!/))*\*/"
_GAP = rb"(?:\s|%s)" % _COMMENT
# What follows a backslash in a string. The character after \S\ may be a lone quote.
_DIRECTIVE = rb"(?:\\|S\\.|P[A-I]\\|X[024]?\\)"
_LEGAL = rb"(?:[^'\\]|'[\r\n]*'|\\%s|\\(?!%s))*" % (_DIRECTIVE, _DIRECTIVE)
# Some programs do not double their quotes, so a string that is not legal ends at the first chance.
_TOKENS = re.compile(
    rb"'(%s|.*?)'%s*(?=[,)])|#(\d+)(?! *=)%s+=|%s|'.*|/\*.*" % (_LEGAL, _GAP, _GAP, _COMMENT),
    re.DOTALL,
)
_FALSE_END = re.compile(rb"(' *)([,)])")


def respelled(content: bytes) -> bytes:
    """The same entities, each on the line where it was."""
    return _TOKENS.sub(_respelled, content)


def _respelled(token: re.Match[bytes]) -> bytes:
    whole, string, number = token.group(0, 1, 2)
    if whole == b"''" or (string is None and number is None):
        return whole
    breaks = b"\n" * whole.count(b"\n")
    if number:
        return b"#%s=%s" % (number, breaks)
    string = string.translate(None, b"\r\n")  # They are no part of it.
    return b"'%s'%s" % (_FALSE_END.sub(_escaped, string), breaks)


def _escaped(end: re.Match[bytes]) -> bytes:
    return rb"%s\X\%02X" % (end[1], ord(end[2]))
