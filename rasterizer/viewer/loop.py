"""The window's loop: gather input, change the state, and draw only if the picture has changed."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from rasterizer.errors import RasterizerError
from rasterizer.motion.flight_file import save_flight
from rasterizer.motion.source import SUFFIX, Source
from rasterizer.pipeline.frame import Frame
from rasterizer.pipeline.render import render
from rasterizer.terminal import escaped
from rasterizer.viewer.bindings import ACTIONS, Effect, help_table
from rasterizer.viewer.commands import picture_command, render_command
from rasterizer.viewer.outputs import write_new
from rasterizer.viewer.recorder import Recorder
from rasterizer.viewer.signals import signals_put_off
from rasterizer.viewer.state import State, advanced
from rasterizer.viewer.window import Window

_TICK = 1 / 60
_NOTICE_SECONDS = 4.0


class Loop:
    def __init__(
        self, window: Window, state: State, source: Source, folder: Path, threads: int | None
    ) -> None:
        self._window, self._source, self._folder, self._threads = window, source, folder, threads
        self.state, self._first_style = state, state.style
        self._drawn: tuple[object, Frame] | None = None
        self._shown: object = None
        self._notice = "", 0.0  # Its text, and when it goes.
        self._recorder: Recorder | None = None
        self._recording = ExitStack()
        self._signals: list[int] = []

    def run(self) -> None:
        with self._recording:
            self._show()  # The first frame may compile, and the scene's time starts after it.
            last = due = time.perf_counter()
            while not (self.state.closed or self._signals):
                due = max(due + _TICK, now := time.perf_counter())
                time.sleep(due - now)
                now = time.perf_counter()
                self.tick(now - last)
                last = now

    def tick(self, seconds: float) -> None:
        events = self._window.poll()
        self.state = replace(self.state, size=self._window.size, closed=events.closed)
        actions = [ACTIONS[key] for key in events.typed if key in ACTIONS]
        for change in partial(advanced, events=events, seconds=seconds), *actions:
            if callable(change):
                with self._reporting():  # Zoom has no end but the limit on coordinates.
                    self.state = change(self.state)
        if self._recorder is not None:
            self._recorder.add(self.state, seconds)
        for effect in actions:
            if not callable(effect):
                with self._reporting():
                    self._do(effect)
        self._window.fill_screen(self.state.fullscreen)
        self._window.grab(self.state.flying)
        if events.exposed:
            self._shown = None
        self._show()

    def _frame(self) -> Frame:
        state = self.state
        if self._drawn is None or self._drawn[0] != state.picture:
            try:
                scene, size = state.visible_scene, state.size
                frame = render(scene, state.camera, state.style, size=size, threads=self._threads)
            except RasterizerError as error:  # Past a limit: another view may be within it.
                if self._drawn is None:
                    raise
                self._tell(str(error))
                frame = Frame(self._drawn[1].pixels * 0)
            self._drawn = state.picture, frame
        return self._drawn[1]

    def _show(self) -> None:
        table = help_table(self.state) if self.state.helping else []
        if (now := (self._frame(), self._status(), table)) != self._shown:
            self._window.show(*now)
            self._shown = now

    def _status(self) -> str:
        state, (notice, until) = self.state, self._notice
        fov = getattr(state.camera.lens, "fov", None)
        parts = (  # A narrow window cuts off the last.
            f"RECORDING {int(self._recorder.seconds)} s" if self._recorder else "",
            notice if time.perf_counter() < until else "",
            "F1 help",
            "flying (Esc frees the mouse)" if state.flying else "",
            f"hidden: {state.style.hidden}",
            f"edges: {state.style.edges}",
            f"fov: {fov:.3g}" if fov else "orthographic",
            "time stopped" if state.paused else "",
        )
        return "   |   ".join(filter(None, parts))

    def _do(self, effect: Effect) -> None:
        if effect == "save":
            self._tell(f"Saved {write_new(self._folder, 'view', '.png', self._frame().save)}")
        elif effect == "print":
            print(picture_command(self.state, self._source), flush=True)
            self._notice = "Printed in the terminal", time.perf_counter() + _NOTICE_SECONDS
        elif self._recorder is None:
            self._start_recording()
        else:
            self._end_recording()  # If it cannot be saved, it goes on.
            self._recording.close()

    def _start_recording(self) -> None:
        recorder = Recorder(self.state, self._first_style)
        # Saving at once shows now, and not after the flight, whether the folder can be written.
        self._flight_path = write_new(self._folder, "flight", SUFFIX, partial(self._save, recorder))
        self._signals = self._recording.enter_context(signals_put_off())
        self._recording.callback(self._end_recording)
        self._recorder = recorder

    def _end_recording(self) -> None:
        if self._recorder is not None:
            self._save(self._recorder, path := self._flight_path)
            self._recorder = None
            self._tell(f"Saved {path}")
            if self._source.inputs:
                # Given only the folder, `render` replaces no video that is there.
                where = {"output": path.parent, "format": "mp4"}
                print(render_command([str(path)], where), flush=True)

    def _save(self, recorder: Recorder, path: Path) -> None:
        settings = {**self._source.settings, "size": self.state.size}
        settings.pop("flight", None)
        save_flight(recorder.flight, path, self._source._replace(settings=settings))

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        """What goes wrong with one key does not close the window."""
        try:
            yield
        except RasterizerError as error:
            self._tell(str(error))

    def _tell(self, text: str) -> None:
        text = escaped(text)
        self._notice = text, time.perf_counter() + _NOTICE_SECONDS
        print(text, file=sys.stderr, flush=True)
