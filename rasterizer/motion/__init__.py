"""Cameras that move with time."""
