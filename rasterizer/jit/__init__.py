"""Compiling kernels: the decorators, their cache, array types and SIMD."""
