"""One file for each peer. None imports rasterizer, and each imports its own library."""
