"""From where it is seen: cameras, lenses and framing."""
