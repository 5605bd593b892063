"""Shop drawings: sheets of views, pages at a scale, dimensions and title blocks."""
