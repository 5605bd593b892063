"""From a scene to a Drawing, and from a Drawing to a Frame."""
