"""Running the chosen rows, and what is printed of them."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks import harness, table
from benchmarks.accuracy import Score, whole_score
from benchmarks.groups.threads import serial_share
from benchmarks.harness import Outcome, Row

_MANY_CORES = 16


def timings(rows: list[Row], outcomes: list[Outcome], *, quick: bool) -> Iterator[str]:
    """Run the rows, adding to `outcomes`. The two tables each have a count of their own."""
    for against_peers, title, column in [
        (True, "Against peers", "Peers"),
        (False, "Against ourselves, a floor or a limit", "Compared with"),
    ]:
        if some := [row for row in rows if row.has_peer == against_peers]:
            yield f"### {title}\n\n{table.head(column)}"
            for row in some:
                outcomes.append(harness.run(row, quick=quick))
                yield table.line(outcomes[-1])
            yield table.closing(outcomes[-len(some) :])
    yield from serial_shares(outcomes)


def serial_shares(outcomes: Iterable[Outcome]) -> Iterator[str]:
    gains = [(o.row, o.ratio) for o in outcomes if o.ratio and o.row.name.startswith("threads/")]
    if gains:
        yield "### Serial share\n"
        yield f"| Job | Two threads | Serial | Predicted for 2 | For {_MANY_CORES} |"
        yield "|---|--:|--:|--:|--:|"
        for row, gain in gains:
            serial = serial_share(row.ours())
            most = (1 / (serial + (1 - serial) / cores) for cores in (2, _MANY_CORES))  # Amdahl.
            yield table.cells(row.name, table.times(gain), f"{serial:.0%}", *map(table.times, most))
        yield ""


def accuracy(parts: Iterable[Path], failures: list[str]) -> Iterator[str]:
    """Score the parts, adding to `failures` those that cannot be."""
    yield "### Accuracy\n\n| Part | Sharp | Tangent | True |\n|---|--:|--:|--:|"
    total, notes = Score(), []
    for stl in parts:
        try:
            score = whole_score(stl)
        except ImportError as error:
            notes.append(f"OpenCascade is missing: {error}")
            yield table.cells(stl.stem, *["missing"] * 3)
        except Exception as error:  # It spoils this part alone.
            notes.append(f"{stl.name} failed: {type(error).__name__}: {error}")
            failures.append(notes[-1])
            yield table.cells(stl.stem, *["FAILED"] * 3)
        else:
            total = total.plus(score)
            yield table.cells(stl.stem, *score)
    yield table.cells("All", *total)
    yield table.bullets(notes)
