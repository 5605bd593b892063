"""What may be handed in to be drawn."""

from collections.abc import Sequence
from typing import Any

from rasterizer.files import PathLike
from rasterizer.mesh.mesh import Mesh
from rasterizer.readers.load import load
from rasterizer.scene.object import Object
from rasterizer.scene.scene import Scene, Subject

Drawable = Subject | PathLike | Sequence[Subject | PathLike]


def scene_of(subject: Drawable) -> Scene:
    """The scene of a mesh, an object, a scene, anything that `load` takes, or a list of those."""
    if isinstance(subject, list | tuple):
        return Scene(map(_loaded, subject))
    return Scene.of(_loaded(subject))


def _loaded(subject: Any) -> Any:
    if isinstance(subject, Mesh | Object | Scene):
        return subject
    return load(subject)
