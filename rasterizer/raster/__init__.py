"""From layers to pixels."""
