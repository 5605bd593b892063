"""H.264 video, through the ffmpeg that the "video" extra brings."""

import signal
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rasterizer import files, limits
from rasterizer.errors import RasterizerError, missing_extra
from rasterizer.readers.images import Pixels
from rasterizer.writers import png
from rasterizer.writers.movie import Movie

# Players guess the colour space of a file that does not state it, and they guess differently.
_OUTPUT = (
    "-vf scale=out_color_matrix=bt709:flags=accurate_rnd,"
    "setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709 "
    "-pix_fmt yuv420p -c:v libx264 -preset veryfast -crf 16 -movflags +faststart -f mp4"
)


def comment(text: bytes) -> bytes:
    """A box of free space."""
    return (8 + len(text)).to_bytes(4) + b"free" + text


@dataclass(frozen=True)
class Mp4(Movie):
    def __post_init__(self) -> None:
        self.check_fps("MP4", 1000)
        if not self.opaque:
            raise RasterizerError("MP4 cannot be transparent: use APNG, WebP or a solid background")
        if max(self.size) > limits.MP4_SIDE:
            raise RasterizerError(f"MP4 holds at most {limits.MP4_SIDE:,} pixels a side")
        _ffmpeg()

    def pack(self, pixels: Pixels, n: int) -> bytes:
        # Players want 4:2:0 colour, which needs even sides: repeat the last row or column.
        width, height = self.size
        if width % 2 or height % 2:
            pixels = np.pad(pixels, [(0, height % 2), (0, width % 2), (0, 0)], "edge")
        return png.encode(pixels)

    def write(self, path: Path, packed: Iterator[bytes]) -> None:
        command = [
            *(_ffmpeg(), "-v", "error", "-y"),
            *("-f", "image2pipe", "-c:v", "png", "-framerate", str(self.rate), "-i", "pipe:"),
            *(*_OUTPUT.split(), f"file:{path}"),
        ]
        with tempfile.TemporaryFile() as log:
            # In a process group of its own, ffmpeg leaves the terminal's Ctrl-C to us.
            child = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
            _feed(child, packed)
            log.seek(0)
            if (said := log.read().decode(errors="replace").strip()) or child.returncode:
                code = child.returncode
                status = signal.strsignal(-code) if code < 0 else f"exit status {code}"
                cause = said.splitlines()[0] if said else status
                raise RasterizerError(f"ffmpeg failed: {cause}")


def _feed(child: "subprocess.Popen[bytes]", packed: Iterator[bytes]) -> None:
    """Pipe the frames in and wait. Whatever happens, the child is gone afterwards."""

    def stop() -> None:
        child.kill()
        child.wait()

    assert child.stdin is not None
    try:
        with files.undone_by(stop):
            try:
                child.stdin.writelines(packed)
                child.stdin.close()
            except OSError as error:
                if not files.is_closed_pipe(error):  # Then the child's own message says why.
                    raise
            child.wait()
    finally:
        with suppress(OSError):
            child.stdin.close()


def _ffmpeg() -> str:
    try:
        import imageio_ffmpeg

        return str(imageio_ffmpeg.get_ffmpeg_exe())
    except ImportError:
        raise missing_extra("MP4", "video") from None
    except RuntimeError:
        raise RasterizerError(
            'the "video" extra has no ffmpeg that runs on this machine: install ffmpeg, '
            "or save as APNG or WebP"
        ) from None
