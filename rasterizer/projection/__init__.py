"""From space to the screen, and clipping."""
