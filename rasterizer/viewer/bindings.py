"""What each key does. The help on screen is made from these tables."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

from rasterizer.viewer import actions as change
from rasterizer.viewer.state import State

# What reaches beyond the window is named here and done by the loop.
Effect = Literal["save", "record", "print"]
Action = Callable[[State], State] | Effect


class Binding(NamedTuple):
    label: str
    help: str
    actions: dict[str, Action]


def _flip_help(state: State) -> State:
    return replace(state, helping=not state.helping)


_NUMBERED = ("front", "back", "left", "right", "top", "bottom", "iso")
_narrow, _widen = partial(change.widened, degrees=-5), partial(change.widened, degrees=5)

BINDINGS = (
    Binding("F", "Fly, or orbit", {"f": lambda s: change.with_flying(s, not s.flying)}),
    Binding("H", "Hidden lines: hide, show, dashed, dim", {"h": change.next_hidden}),
    Binding("E", "Edges: all, feature", {"e": change.other_edges}),
    Binding("+ -", "Narrower or wider field of view", {"+": _narrow, "=": _narrow, "-": _widen}),
    Binding("O", "Orthographic, or perspective", {"o": change.other_lens}),
    Binding(
        "1 to 7",
        ", ".join(_NUMBERED).capitalize(),
        {str(n): partial(change.named_view, name=name) for n, name in enumerate(_NUMBERED, 1)},
    ),
    Binding("0", "Back to the first view", {"0": change.at_home, "home": change.at_home}),
    Binding(
        "T", "Stop or start the scene's time", {"t": lambda s: replace(s, paused=not s.paused)}
    ),
    Binding("P", "Save the picture", {"p": "save"}),
    Binding("R", "Start or end a recording", {"r": "record"}),
    Binding("C", "Print the render command for this picture", {"c": "print"}),
    Binding(
        "F11",
        "Fill the screen, or a window",
        {"f11": lambda s: replace(s, fullscreen=not s.fullscreen)},
    ),
    Binding("F1 ?", "Help", dict.fromkeys(("f1", "?", "/"), _flip_help)),
    Binding("Esc", "Leave help or flight, or else quit", {"escape": change.escaped}),
    Binding("Q", "Quit", {"q": lambda s: replace(s, closed=True)}),
)
ACTIONS = {key: action for binding in BINDINGS for key, action in binding.actions.items()}

ORBIT_HELP = (
    ("Drag", "Orbit"),
    ("Right or Shift drag", "Pan"),
    ("Wheel", "Zoom"),
    ("W A S D, arrows", "Move"),
)
FLY_HELP = (
    ("Mouse", "Look"),
    ("W A S D, arrows", "Move"),
    ("Space, Shift", "Rise, sink"),
    ("Click", "Fire"),
    ("Wheel", "Faster or slower"),
)


def help_table(state: State) -> list[tuple[str, str]]:
    hands = FLY_HELP if state.flying else ORBIT_HELP
    return [*hands, *((binding.label, binding.help) for binding in BINDINGS)]
