"""Hidden-line removal."""
