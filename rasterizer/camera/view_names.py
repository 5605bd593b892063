"""The named views, as (azimuth, elevation). Apart from `view`, so that help needs no numba."""

VIEWS = {
    "front": (0.0, 0.0),
    "back": (180.0, 0.0),
    "left": (-90.0, 0.0),
    "right": (90.0, 0.0),
    "top": (0.0, 90.0),
    "bottom": (0.0, -90.0),
    "iso": (45.0, 35.264389682754654),  # atan(1/√2): along a cube's diagonal
    "side": (90.0, 0.0),  # What an engineering drawing calls the right view.
}
DEFAULT_ANGLES = (35.0, 25.0)
