"""How large a job may be. Past these, input is refused before anything large is allocated."""

import operator

from rasterizer.errors import RasterizerError

IMAGE_SIDE = 32_768
IMAGE_PIXELS = 16_384 * 16_384
WEBP_SIDE = 16_383
MP4_SIDE = 16_384
LINE_WIDTH = 1_000
COORDINATE = 1e100
FILE_BYTES = 4 << 30
HEADER_BYTES = 256 << 10
LINE_BYTES = 64 << 20
TEXT_NUMBERS = 1_000_000_000
VERTICES = 100_000_000
CORNERS = 400_000_000
INSTANCES = 1_000_000
GRID_LINES = 1_000_000
CONTOURS = 10_000
DASHES = 20_000_000
FRAMES = 1_000_000
BATCH = 1_000_000
CONTACT_SHEET = 10_000
FLIGHT_BYTES = 256 << 20
THREADS = 1_024
SCENE_FILE_BYTES = 16 << 20
SCENE_FILE_DEPTH = 32

Size = tuple[int, int]
DEFAULT_SIZE: Size = (1920, 1080)
WINDOW_SIZE: Size = (1280, 720)


def check_size(size: Size) -> Size:
    """Return an image's (width, height) as plain integers, if it is one we can draw."""
    try:
        width, height = map(operator.index, size)
    except (TypeError, ValueError):
        raise RasterizerError(
            f"size must be (width, height) in whole pixels, not {size!r}"
        ) from None
    if min(width, height) < 1:
        raise RasterizerError(f"size {width}x{height} is empty: each side needs at least 1 pixel")
    if max(width, height) > IMAGE_SIDE or width * height > IMAGE_PIXELS:
        raise RasterizerError(
            f"size {width}x{height} is past the limit of {IMAGE_SIDE:,} pixels a side "
            f"and {IMAGE_PIXELS:,} in all"
        )
    return width, height


def check_counts(vertices: int = 0, corners: int = 0) -> None:
    """Refuse a model with too many vertices, or corners of faces and lines."""
    for name, count, limit in ("vertices", vertices, VERTICES), ("corners", corners, CORNERS):
        if count > limit:
            raise RasterizerError(f"{count:,} {name} is past the limit of {limit:,}")


def check_instances(count: int) -> None:
    if count > INSTANCES:
        raise RasterizerError(f"it is past the limit of {INSTANCES:,} placed copies of meshes")


def check_file_size(size: int) -> None:
    if size > FILE_BYTES:
        raise RasterizerError(f"{size:,} bytes is past the limit of {FILE_BYTES:,} for a model")
