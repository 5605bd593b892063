"""Scenes made from scenes, for drawings and manuals: sections, exploded views, highlights."""
