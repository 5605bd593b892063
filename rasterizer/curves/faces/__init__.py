"""Recovering the faces of a solid from the triangles that a CAD program made of it."""
