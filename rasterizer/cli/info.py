"""`rasterizer info`: what a model holds."""

import json

import click

import rasterizer as rz
from rasterizer.errors import printable


@click.command(
    "info",
    epilog="""\b
Examples:
  rasterizer info ship
  rasterizer info part.stl --json
""",
)
@click.argument("model")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(model: str, as_json: bool) -> None:
    """Print a model's counts, bounds, unit, parts and materials."""
    mesh = rz.load(model)
    low, high = mesh.bounds.tolist()
    counts = {
        "vertices": len(mesh.vertices),
        "edges": len(mesh.edges),
        "faces": mesh.face_count,
        "lines": len(mesh.lines),
        "points": len(mesh.points),
    }
    size = [b - a for a, b in zip(low, high, strict=True)]
    names = {"parts": mesh.parts, "materials": mesh.materials}
    if as_json:
        shape = {"bounds": [low, high], "size": size, "unit": mesh.unit, "up": mesh.up}
        click.echo(json.dumps(counts | shape | names))
        return
    rows = {name: str(count) for name, count in counts.items()}
    rows["bounds"] = f"({_numbers(low, ', ')}) to ({_numbers(high, ', ')})"
    rows["size"] = _numbers(size, " x ", digits=7)
    rows["unit"] = mesh.unit or ""
    rows["up"] = mesh.up or ""
    rows |= {kind: ", ".join(map(printable, each)) for kind, each in names.items()}
    click.echo("\n".join(f"{name:<10} {value}" for name, value in rows.items() if value))


def _numbers(values: list[float], separator: str, digits: int = 10) -> str:
    return separator.join(f"{value:.{digits}g}" for value in values)
