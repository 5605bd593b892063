"""A model's geometry: welding, triangulation, half-edges and spatial indexes."""
