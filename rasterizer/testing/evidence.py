"""Pictures of a difference, under names that we choose. They replace only others of their kind."""

from pathlib import Path

from rasterizer.jobs.naming import free_name
from rasterizer.jobs.stamps import Stamp
from rasterizer.pipeline.frame import Frame
from rasterizer.writers.table import format_named

STAMP = Stamp(format_named("png"), series="evidence/")


def save_evidence(picture: Frame, wanted: Path) -> Path:
    """Write a PNG under this name, or under one like it if a file of the user's is there."""
    return STAMP.write(free_name(wanted, STAMP), picture.encode())
