"""Every public name, as `import rasterizer as rz` offers it."""

from rasterizer.errors import RasterizerError
from rasterizer.formats.flight import load_flight, save_flight
from rasterizer.formats.load import load
from rasterizer.jobs.animation import Animation
from rasterizer.jobs.batches import batch
from rasterizer.model.camera import Camera
from rasterizer.model.camera2d import Camera2D
from rasterizer.model.coloring import colored
from rasterizer.model.lenses import Oblique, Orthographic, Perspective, Pinhole
from rasterizer.model.mesh import Mesh
from rasterizer.model.object import Object
from rasterizer.model.scene import Scene
from rasterizer.model.shapes import axes, box, grid
from rasterizer.model.style import Style
from rasterizer.model.view import View
from rasterizer.motion.camera_path import CameraPath, Keyframe
from rasterizer.motion.first_person import FirstPerson, Input
from rasterizer.motion.flight import Flight, Moment
from rasterizer.motion.motion import Motion
from rasterizer.motion.pilot import Pilot
from rasterizer.motion.scripted import ScriptedFlight
from rasterizer.motion.turntable import Turntable
from rasterizer.pipeline.drawing import Drawing
from rasterizer.pipeline.frame import Frame
from rasterizer.pipeline.paint import draw
from rasterizer.pipeline.render import render, trace
from rasterizer.pipeline.sheet import sheet
from rasterizer.scenes.load import load_scene
from rasterizer.scenes.setup import Setup
from rasterizer.viewer.view import view

__all__ = [
    "Animation",
    "Camera",
    "Camera2D",
    "CameraPath",
    "Drawing",
    "FirstPerson",
    "Flight",
    "Frame",
    "Input",
    "Keyframe",
    "Mesh",
    "Moment",
    "Motion",
    "Object",
    "Oblique",
    "Orthographic",
    "Perspective",
    "Pilot",
    "Pinhole",
    "RasterizerError",
    "Scene",
    "ScriptedFlight",
    "Setup",
    "Style",
    "Turntable",
    "View",
    "axes",
    "batch",
    "box",
    "colored",
    "draw",
    "grid",
    "load",
    "load_flight",
    "load_scene",
    "render",
    "save_flight",
    "sheet",
    "trace",
    "view",
]
