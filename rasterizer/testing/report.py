"""What failed golden checks leave behind: their pictures, and one HTML page that holds them all."""

import base64
import hashlib
import re
from html import escape
from pathlib import Path

from rasterizer.jobs.naming import free_name
from rasterizer.jobs.stamps import Stamp
from rasterizer.testing.evidence import STAMP
from rasterizer.writers.table import Format

# One check, in plain strings so that it can travel from an xdist worker.
Record = dict[str, str]

_PAGE = "golden-report"
_PAGE_STAMP = Stamp(Format("html", ("html",), comment=b"<!-- %s -->\n"))
_ROLES = ("expected", "actual", "diff")
_EVIDENCE = re.compile(r".*-[0-9a-f]{8}\.(expected|actual|diff)(~\d+)?\.png")
_HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Golden images</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
body { margin: 2rem; overflow-wrap: anywhere }
section { border-top: 1px solid #8886; margin-top: 1.5rem }
h2 { font: 600 1rem ui-monospace, monospace }
small, figcaption { opacity: .7 }
.row { display: grid; grid-template-columns: repeat(3, minmax(0, 1fr)); gap: 1rem }
figure { margin: 0 }
img { width: 100%; outline: 1px solid #8886;
  background: repeating-conic-gradient(#999 0 25%, #777 0 50%) 0 0 / 16px 16px }
.small, :checked ~ .row img { image-rendering: pixelated }
:checked ~ .row { grid-template-columns: none; overflow-x: auto }
:checked ~ .row img { width: auto; zoom: 4 }
</style>
"""


def evidence_stem(golden: Path) -> str:
    """How the pictures of a failure are named. Tests in two files may share a name."""
    return f"{golden.stem}-{hashlib.sha256(bytes(golden)).hexdigest()[:8]}"


def write_report(folder: Path, failures: list[Record]) -> Path | None:
    """Leave in `folder` this run's failures and their page, and nothing of ours from before."""
    current = {failure.get(role) for failure in failures for role in _ROLES}
    for path in folder.glob("*.png"):
        if _EVIDENCE.fullmatch(path.name) and str(path) not in current:
            STAMP.remove(path)
    if not failures:
        for path in folder.glob(f"{_PAGE}*.html"):
            _PAGE_STAMP.remove(path)
        return None
    ordered = sorted(failures, key=lambda failure: failure["test"])
    page = [
        _HEAD,
        f"<h1>{len(failures)} golden {'check' if len(failures) == 1 else 'checks'} failed</h1>",
        "<p>In a diff, removed lines are red, added lines green and recoloured lines yellow. ",
        "To accept the new pictures, run <code>pytest --golden-update</code>.</p>\n",
        *(_section(number, failure) for number, failure in enumerate(ordered)),
    ]
    path = free_name(folder / f"{_PAGE}.html", _PAGE_STAMP)
    return _PAGE_STAMP.write(path, "".join(page).encode(errors="backslashreplace"))


def _section(number: int, failure: Record) -> str:
    figures = "".join(_figure(role, Path(failure[role])) for role in _ROLES if role in failure)
    return (
        f"<section><h2>{escape(failure['test'])}</h2>"
        f"<p>{escape(failure['problem'])}<br><small>{escape(failure['golden'])}</small></p>"
        f'<input type="checkbox" id="z{number}"><label for="z{number}">Enlarge</label>'
        f'<div class="row">{figures}</div></section>\n'
    )


def _figure(role: str, path: Path) -> str:
    if not path.exists():  # The test cleared it away, or ran on another machine.
        return ""
    data = path.read_bytes()
    # Sharp pixels suit a picture that is shown enlarged, but drop thin lines from a shrunk one.
    kind = "small" if int.from_bytes(data[16:20]) < 400 else "large"  # A PNG's width.
    return (
        f'<figure><figcaption>{role}</figcaption><img alt="{role}" class="{kind}"'
        f' src="data:image/png;base64,{base64.b64encode(data).decode()}"></figure>'
    )
