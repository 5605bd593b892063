"""Compiling kernels: the decorators, their cache, array types and SIMD."""

from rasterizer.jit import imports

imports.keep()
