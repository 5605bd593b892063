"""llvmpipe with a vertex buffer that is written again for each frame."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.peers.llvmpipe import Llvmpipe


class Deforming(Llvmpipe):
    def upload(
        self, vertices: NDArray[Any], edges: NDArray[Any], triangles: NDArray[Any] | None
    ) -> None:
        super().upload(vertices, edges, triangles)
        self._vertices = self._gl.buffer(reserve=4 * vertices.size, dynamic=True)
        content = [(self._vertices, "3f", "position")]
        self._lines, self._faces = (
            each and self._gl.vertex_array(self._program, content, each.index_buffer)
            for each in (self._lines, self._faces)
        )

    def draw_moved(self, vertices: NDArray[np.float32], matrix: bytes) -> NDArray[np.uint8]:
        self._vertices.write(vertices)
        return self.draw(matrix)
