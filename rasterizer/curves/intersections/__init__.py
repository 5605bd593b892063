"""Where surfaces pass through each other."""
