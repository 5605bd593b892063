"""Hidden-line removal. docs/hidden-lines.md describes the method, and `reference` is its core."""
