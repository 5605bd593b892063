"""Which lines to draw: from a scene and a style to segments in space."""
