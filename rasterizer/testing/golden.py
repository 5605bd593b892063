"""Checking a test's pictures against the files named after it."""

import hashlib
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rasterizer.errors import RasterizerError
from rasterizer.pipeline.frame import Frame
from rasterizer.testing.comparison import compare, frame_of
from rasterizer.testing.evidence import save_evidence
from rasterizer.testing.report import Record, evidence_stem

# No two such names are one file, even where the file system ignores case.
_PLAIN_TEST = re.compile(r"\w{1,70}(\[[\w.-]{1,70}\])?", re.ASCII)
_PLAIN_LABEL = re.compile(r"[\w.-]{1,40}", re.ASCII)


@dataclass(eq=False, repr=False)
class Golden:
    """What the `golden` fixture gives. Call it with each picture to check."""

    folder: Path
    test: str
    failures: Path
    update: bool = False
    records: list[Record] = field(default_factory=list)
    _names: list[str | None] = field(default_factory=list)

    def __call__(
        self, picture: Any, name: str | None = None, *, tolerance: int = 0, max_pixels: int = 0
    ) -> None:
        """Fail unless a Frame, a Drawing, an array or a Pillow image matches its golden file.

        A test's pictures are told apart by `name`, or else by their order.
        """
        __tracebackhide__ = True
        actual = frame_of(picture)
        path = self.folder / self._next_file(name)
        evidence = {"actual": actual}
        try:
            expected = Frame(path) if path.exists() else None  # type: ignore[arg-type]
            problem = "there is no golden image"
        except RasterizerError as error:
            expected, problem = None, error.cause
        if expected is not None:
            if found := compare(expected, actual, tolerance=tolerance, max_pixels=max_pixels):
                self.records.append({"outcome": "matched"})
                return
            evidence = {"expected": expected, "actual": actual, "diff": found.diff()}
            problem = str(found)
        if self.update:
            self.records.append({"outcome": "written", "golden": str(actual.save(path))})
            return
        stem = evidence_stem(path)
        saved = {
            role: str(save_evidence(frame, self.failures / f"{stem}.{role}.png"))
            for role, frame in evidence.items()
        }
        self.records.append({"outcome": "failed", "golden": str(path), "problem": problem, **saved})
        lines = [f"{path}: {problem}", *(f"{role}: {file}" for role, file in saved.items())]
        raise AssertionError(
            "\n".join([*lines, "To accept the picture, run pytest --golden-update"])
        )

    def _next_file(self, name: str | None) -> str:
        if name is not None and str(name) in self._names:
            raise RasterizerError(f"this test has already checked a picture named {name!r}")
        self._names.append(None if name is None else str(name))
        stem = _file_name(self.test, _PLAIN_TEST)
        if name is not None:
            return f"{stem}@{_file_name(str(name), _PLAIN_LABEL)}.png"
        number = self._names.count(None)
        return f"{stem}.png" if number == 1 else f"{stem}.{number}.png"


def _file_name(text: str, plain: re.Pattern[str]) -> str:
    """Plain text as it is. Anything else as a readable part and a digest of the whole."""
    if plain.fullmatch(text) and text == text.lower():
        return text
    readable = re.sub(r"[^\w-]+", "-", text, flags=re.ASCII).strip("-")[:60]
    return f"{readable}~{hashlib.sha256(ascii(text).encode()).hexdigest()[:10]}"
