"""Mesa's software OpenGL: an optional depth pass, then smooth lines, from uploaded buffers."""

import os
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

FOV = 30.0
_GL_LINE_SMOOTH = 0x0B20
_VERTEX = """#version 330
uniform mat4 clip_from_world;
in vec3 position;
void main() { gl_Position = clip_from_world * vec4(position, 1); }"""
_FRAGMENT = """#version 330
out vec4 color;
void main() { color = vec4(1); }"""


class Llvmpipe:
    def __init__(self, size: tuple[int, int], width: float = 1.0) -> None:
        os.environ["LIBGL_ALWAYS_SOFTWARE"] = "1"
        self._gl: Any = moderngl.create_context(standalone=True, backend="egl")
        if "llvmpipe" not in (renderer := self._gl.info["GL_RENDERER"]):
            raise RuntimeError(f"the renderer is {renderer}")
        self._size = size
        self._gl.enable_direct(_GL_LINE_SMOOTH)
        self._gl.line_width = width
        self._gl.polygon_offset = 1.0, 1.0
        self._program = self._gl.program(vertex_shader=_VERTEX, fragment_shader=_FRAGMENT)
        self._pixels = np.empty((size[1], size[0], 4), np.uint8)

    def __del__(self) -> None:
        if hasattr(self, "_gl"):
            self._gl.release()

    def upload(
        self, vertices: NDArray[Any], edges: NDArray[Any], triangles: NDArray[Any] | None
    ) -> None:
        """With no triangles, lines are see-through and there is no depth buffer."""
        gl = self._gl
        content = [(gl.buffer(np.ascontiguousarray(vertices, np.float32)), "3f", "position")]

        def indexed(indices: NDArray[Any]) -> Any:
            buffer = gl.buffer(np.ascontiguousarray(indices, np.int32))
            return gl.vertex_array(self._program, content, buffer)

        self._lines = indexed(edges)
        self._faces = indexed(triangles) if triangles is not None and len(triangles) else None
        depth = gl.depth_renderbuffer(self._size) if self._faces else None
        self._target = gl.framebuffer(gl.renderbuffer(self._size), depth)
        self._target.use()
        gl.enable(gl.BLEND | (gl.DEPTH_TEST if self._faces else 0))

    def matrix(self, eye: NDArray[Any], target: NDArray[Any], radius: float, zoom: float) -> bytes:
        """A Y-up camera on a model within `radius` of the origin, upside down as OpenGL reads."""
        back = (eye - target) / np.linalg.norm(eye - target)
        right = np.cross((0, 1, 0), back)
        right /= np.linalg.norm(right)
        eye_from_world = np.eye(4)
        eye_from_world[:3, :3] = right, np.cross(back, right), back
        eye_from_world[:3, 3] = -eye_from_world[:3, :3] @ eye
        near, far = max(eye @ back - radius, radius / 100), eye @ back + radius
        focal = zoom / np.tan(np.radians(FOV / 2))
        clip_from_eye = np.diag([focal * self._size[1] / self._size[0], -focal, 0, 0])
        clip_from_eye[2:, 2:] = (
            ((far + near) / (near - far), 2 * far * near / (near - far)),
            (-1, 0),
        )
        return bytes((clip_from_eye @ eye_from_world).T.astype(np.float32).tobytes())

    def draw(self, matrix: bytes, pixels: NDArray[np.uint8] | None = None) -> NDArray[np.uint8]:
        self._program["clip_from_world"].write(matrix)
        self._write(color=True, depth=True)
        self._target.clear(0, 0, 0, 1)
        if self._faces:
            self._write(color=False, depth=True)
            self._faces.render(moderngl.TRIANGLES)
        self._write(color=True, depth=False)
        self._lines.render(moderngl.LINES)
        pixels = self._pixels if pixels is None else pixels
        self._target.read_into(pixels, components=4)
        return pixels

    def _write(self, *, color: bool, depth: bool) -> None:
        self._target.color_mask, self._target.depth_mask = (color,) * 4, depth
        self._target.use()  # moderngl applies a mask only here.


_SOLID_VERTEX = """#version 330
uniform mat4 clip_from_world;
in vec3 position;
out vec3 place;
out float depth;
void main() {
    gl_Position = clip_from_world * vec4(position, 1);
    place = position;
    depth = gl_Position.w;
}"""
_FLAT = "out vec4 color; void main() { color = vec4(0.5, 0.5, 0.5, 1); }"
_SHADED = """in vec3 place; out vec4 color;
void main() {
    vec3 normal = normalize(cross(dFdx(place), dFdy(place)));
    color = vec4(vec3(0.2 + 0.3 * abs(dot(normal, vec3(0.6, 0.64, 0.48)))), 1);
}"""
_BUFFERS = """in float depth;
layout(location = 0) out float distance;
layout(location = 1) out int face;
void main() { distance = depth; face = gl_PrimitiveID + 1; }"""


class Solids(Llvmpipe):
    """Draws the faces too: under the lines, or into buffers of depths and numbers."""

    def prepare(
        self, vertices: NDArray[Any], triangles: NDArray[Any], job: str, samples: int = 0
    ) -> None:
        """`job` is "flat", "shaded" or "buffers". With `samples`, edges of faces are smooth."""
        gl, size = self._gl, self._size
        fragment = "#version 330\n" + {"flat": _FLAT, "shaded": _SHADED, "buffers": _BUFFERS}[job]
        program = gl.program(vertex_shader=_SOLID_VERTEX, fragment_shader=fragment)
        content = [(gl.buffer(np.ascontiguousarray(vertices, np.float32)), "3f", "position")]
        indices = gl.buffer(np.ascontiguousarray(triangles, np.int32))
        self._solid = gl.vertex_array(program, content, indices)
        self._resolved = gl.framebuffer(gl.renderbuffer(size)) if samples else None
        colors = [gl.renderbuffer(size, samples=samples)]
        if job == "buffers":
            colors = [gl.renderbuffer(size, 1, dtype=dtype) for dtype in ("f4", "i4")]
            self._planes = [np.empty(size[::-1], dtype) for dtype in ("f4", "i4")]
        self._target = gl.framebuffer(colors, gl.depth_renderbuffer(size, samples=samples))
        self._target.use()
        gl.enable(gl.DEPTH_TEST)

    def filled(self, matrix: bytes) -> NDArray[np.uint8]:
        """Needs `upload` before `prepare`, for the lines."""
        self._write(color=True, depth=True)
        self._draw_faces(matrix)
        self._program["clip_from_world"].write(matrix)
        self._gl.enable(self._gl.BLEND)
        self._write(color=True, depth=False)
        self._lines.render(moderngl.LINES)
        if self._resolved:
            self._gl.copy_framebuffer(self._resolved, self._target)
        (self._resolved or self._target).read_into(self._pixels, components=4)
        return self._pixels

    def buffers(self, matrix: bytes) -> list[NDArray[Any]]:
        """Depths, and the triangles' numbers from 1. Both are 0 where there is none."""
        self._draw_faces(matrix)
        for index, (plane, dtype) in enumerate(zip(self._planes, ("f4", "i4"), strict=True)):
            self._target.read_into(plane, components=1, attachment=index, dtype=dtype)
        return self._planes

    def _draw_faces(self, matrix: bytes) -> None:
        self._gl.disable(self._gl.BLEND)
        self._solid.program["clip_from_world"].write(matrix)
        self._target.clear(0, 0, 0, 1)
        self._solid.render(moderngl.TRIANGLES)
