"""From spans to the layers that writers spell out: overlaps, dashes, fades and text."""
