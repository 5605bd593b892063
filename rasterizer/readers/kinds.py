"""The kinds of element that a reader finds. Each is the letter of its statement in OBJ."""

FACE, LINE, POINTS = b"flp"
