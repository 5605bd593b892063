"""The window, on pygame-ce. No other file knows of pygame."""

import os
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from rasterizer.errors import RasterizerError, missing_extra
from rasterizer.limits import Size
from rasterizer.pipeline.frame import Frame
from rasterizer.viewer.window import Events, Pixels, Window

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
os.environ.setdefault("SDL_VIDEO_X11_WMCLASS", "rasterizer")
try:
    import pygame
except ImportError:
    raise missing_extra("the window", "view") from None

_DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER")
# With no display SDL falls back on one of these, and opens a window that nobody can see.
_BLIND_DRIVERS = ("offscreen", "dummy", "evdev")
_NO_DISPLAY = (
    "there is no display to open a window on: run this on a desktop or through ssh -X, "
    'or write pictures to files with "rasterizer render"'
)
_INK, _PANEL, _UNDER_TRANSPARENT = "#e6edf3", "#21262d", "#808080"
_MARGIN = 8


@contextmanager
def opened(size: Size, title: str) -> Iterator[Window]:
    # Left to search for a display, SDL has the Wayland library print an error of its own.
    if sys.platform == "linux" and not any(map(os.environ.get, _DISPLAY_VARIABLES)):
        raise RasterizerError(_NO_DISPLAY)
    try:
        try:
            pygame.display.init()
        except pygame.error as error:
            raise RasterizerError(f"{_NO_DISPLAY} ({error})") from None
        if pygame.display.get_driver() in _BLIND_DRIVERS:
            raise RasterizerError(_NO_DISPLAY)
        yield _PygameWindow(size, title)
    except pygame.error as error:
        raise RasterizerError(f"the window failed: {error}") from None
    finally:
        pygame.quit()


class _PygameWindow:
    def __init__(self, size: Size, title: str) -> None:
        if pygame.display.get_driver() == "x11":  # X takes pixels as they are, with no OpenGL.
            os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
        pygame.font.init()
        pygame.display.set_caption(title)
        pygame.display.set_allow_screensaver(True)
        self._surface = pygame.display.set_mode(size, pygame.RESIZABLE)
        self._font = pygame.font.Font(None, 22)
        self._down: set[int] = set()
        self._grabbed = False
        self._size_before: Size | None = None  # Set while the screen is filled.
        pygame.key.stop_text_input()  # A held letter must not open an input method's menu.

    @property
    def size(self) -> Size:
        return self._surface.get_size()

    def poll(self) -> Events:
        events, touched = Events(), set(self._down)
        for event in pygame.event.get():
            match event.type:
                case pygame.KEYDOWN:
                    self._down.add(event.key)
                    touched.add(event.key)
                    if not event.mod & (pygame.KMOD_CTRL | pygame.KMOD_ALT | pygame.KMOD_GUI):
                        events.typed.append(_name(event.key))
                case pygame.KEYUP:
                    self._down.discard(event.key)
                case pygame.MOUSEMOTION if self._grabbed:
                    events.moved = _sum(events.moved, event.rel)
                case pygame.MOUSEMOTION if any(event.buttons):
                    if event.buttons[0] and "shift" not in map(_name, self._down):
                        events.dragged = _sum(events.dragged, event.rel)
                    else:
                        events.slid = _sum(events.slid, event.rel)
                case pygame.MOUSEBUTTONDOWN if event.button == pygame.BUTTON_LEFT:
                    events.clicked = True
                case pygame.MOUSEWHEEL:
                    events.wheel += event.precise_y
                case pygame.WINDOWEXPOSED:
                    events.exposed = True
                case pygame.QUIT:
                    events.closed = True
        events.held = set(map(_name, touched))
        return events

    def grab(self, grabbed: bool) -> None:
        if grabbed != self._grabbed:
            self._grabbed = grabbed
            pygame.mouse.set_relative_mode(grabbed)

    def fill_screen(self, full: bool) -> None:
        if full and self._size_before is None:
            self._size_before = self.size
            # A size of 0 stands for the desktop's, so the monitor keeps its mode.
            self._surface = pygame.display.set_mode((0, 0), pygame.FULLSCREEN)
        elif not full and self._size_before is not None:
            # X ignores the size that comes with leaving the full screen, and pygame warns of it.
            with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
                pygame.display.set_mode(self._size_before, pygame.RESIZABLE)
                self._surface = pygame.display.set_mode(self._size_before, pygame.RESIZABLE)
            self._size_before = None

    def show(self, frame: Frame, status: str, table: Sequence[tuple[str, str]]) -> None:
        # Blending is slow, so a few rows are asked whether the background is see-through.
        if frame.pixels[:: max(frame.size[1] // 8, 1), :, 3].min() < 255:
            self._surface.fill(_UNDER_TRANSPARENT)
            picture = pygame.image.frombuffer(frame.pixels.data, frame.size, "RGBA").convert_alpha()
        else:
            picture = pygame.image.frombuffer(frame.pixels.data, frame.size, "RGBX")
        self._surface.blit(picture, (0, 0))
        self._write([(status,)], self.size[1] - self._font.get_linesize() - 2 * _MARGIN)
        if table:
            self._write(table, 0)
        pygame.display.flip()

    def _write(self, rows: Sequence[Sequence[str]], top: int) -> None:
        """Put columns of text on a panel at the left edge."""
        left = 0
        for column in zip(*rows, strict=True):
            text = self._font.render("\n".join(column), True, _INK, _PANEL)
            width, height = text.get_width(), len(column) * self._font.get_linesize()
            self._surface.fill(_PANEL, (left, top, width + 2 * _MARGIN, height + 2 * _MARGIN))
            self._surface.blit(text, (left + _MARGIN, top + _MARGIN))
            left += width + 2 * _MARGIN


def _name(key: int) -> str:
    """A key's name, the same on either side of the keyboard and on the keypad."""
    return pygame.key.name(key).removeprefix("left ").removeprefix("right ").strip("[]")


def _sum(a: Pixels, b: Pixels) -> Pixels:
    return a[0] + b[0], a[1] + b[1]
