"""Every public name, as `import rasterizer as rz` offers it."""

from rasterizer.camera.camera import Camera
from rasterizer.camera.camera2d import Camera2D
from rasterizer.camera.lenses import Oblique, Orthographic, Perspective, Pinhole
from rasterizer.camera.view import View
from rasterizer.config.load import load_scene
from rasterizer.config.setup import Setup
from rasterizer.errors import RasterizerError
from rasterizer.figures.exploding import exploded
from rasterizer.figures.highlighting import highlighted
from rasterizer.figures.sections import section
from rasterizer.jobs.animation import Animation
from rasterizer.jobs.batches import batch
from rasterizer.jobs.pictures import save_frames
from rasterizer.mesh.mesh import Mesh
from rasterizer.mesh.shapes import axes, box, grid
from rasterizer.motion.camera_path import CameraPath, Keyframe
from rasterizer.motion.first_person import FirstPerson, Input
from rasterizer.motion.flight import Flight, Moment
from rasterizer.motion.flight_file import load_flight, save_flight
from rasterizer.motion.motion import Motion
from rasterizer.motion.pilot import Pilot
from rasterizer.motion.scripted import ScriptedFlight
from rasterizer.motion.turntable import Turntable
from rasterizer.pages.layout import Layout
from rasterizer.pages.page import Page
from rasterizer.pages.sheet import sheet
from rasterizer.pages.single_view import on_page
from rasterizer.pipeline.buffers import Buffers, buffers
from rasterizer.pipeline.drawing import Drawing, draw
from rasterizer.pipeline.frame import Frame
from rasterizer.pipeline.render import render, trace
from rasterizer.readers.load import load
from rasterizer.scene.object import Object
from rasterizer.scene.scene import Scene, colored
from rasterizer.scene.style import Style
from rasterizer.viewer.view import view

__all__ = [
    "Animation",
    "Buffers",
    "Camera",
    "Camera2D",
    "CameraPath",
    "Drawing",
    "FirstPerson",
    "Flight",
    "Frame",
    "Input",
    "Keyframe",
    "Layout",
    "Mesh",
    "Moment",
    "Motion",
    "Object",
    "Oblique",
    "Orthographic",
    "Page",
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
    "buffers",
    "colored",
    "draw",
    "exploded",
    "grid",
    "highlighted",
    "load",
    "load_flight",
    "load_scene",
    "on_page",
    "render",
    "save_flight",
    "save_frames",
    "section",
    "sheet",
    "trace",
    "view",
]
