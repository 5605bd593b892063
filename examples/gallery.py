"""Make the pictures of docs/gallery.md.

python examples/gallery.py [FOLDER]
"""

import sys
from pathlib import Path

import rasterizer as rz

HERE = Path(__file__).parent
SMALL = {"size": (440, 330)}
FIGHTER = SMALL | {"azimuth": 40, "elevation": 30, "theme": "dark"}
SHIP = SMALL | {"azimuth": 55, "elevation": 28, "theme": "paper", "width": 1.6}
LANDER = SMALL | {"azimuth": 25, "elevation": 15}
FLANGE, PART = HERE / "flange.stl", {"size": (600, 450), "view": "iso", "theme": "technical"}
CRUISER = SMALL | {"azimuth": 55, "elevation": 20}

# Each picture's model or scene file and its settings, which are the flags of `rasterizer render`.
PICTURES = {
    "part-mesh.png": (FLANGE, PART | {"theme": "paper"}),
    "part-drawing.png": (FLANGE, PART),
    "part-sheet.png": (
        FLANGE,
        {"sheet": True, "section": "y=0", "dimensions": True, "page": "A4", "dpi": 130},
    ),
    "section.png": (FLANGE, PART | {"section": "y=0", "fill": "#d8dee6", "shading": True}),
    "contours.png": (FLANGE, PART | {"theme": "paper", "contours": 70, "contour_axis": (1, 0, 1)}),
    "exploded.png": (
        "lander",
        PART | {"view": None, "explode": 0.5, "highlight": ["cabin"], "fill": "white"},
    ),
    "solid.png": (
        "fighter",
        PART | {"view": None, "theme": "dark", "edges": "feature", "fill": "part", "shading": True},
    ),
    **{
        f"hidden-{mode}.png": ("ship", SHIP | {"hidden": mode})
        for mode in ("hide", "show", "dashed", "dim")
    },
    "edges-all.png": ("fighter", FIGHTER),
    "edges-feature.png": ("fighter", FIGHTER | {"edges": "feature", "outline_width": 2}),
    **{
        f"theme-{name}.png": ("lander", LANDER | {"theme": name})
        for name in ("dark", "paper", "blueprint", "phosphor")
    },
    "depth-cue.png": (
        "cruiser",
        CRUISER | {"theme": "dark", "color": "white", "width": 1.3, "depth_cue": 1},
    ),
    "parts.png": ("cruiser", CRUISER | {"theme": "dark", "color_by": "part"}),
    "sheet.png": (
        "lander",
        {
            "size": (900, 760),
            "sheet": True,
            "theme": "blueprint",
            "edges": "feature",
            "hidden": "dashed",
        },
    ),
    "plot.svg": (
        "cruiser",
        {
            "size": (900, 480),
            "azimuth": 60,
            "elevation": 15,
            "theme": "paper",
            "edges": "feature",
            "outline_width": 1.8,
        },
    ),
    "scene.png": (HERE / "camera_path.toml", {"size": (900, 506), "time": 1.2}),
    "turntable.gif": (
        "fighter",
        {"size": (400, 240), "theme": "dark", "edges": "feature", "turntable": 60, "fps": 20},
    ),
}

if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else HERE.parent / "docs" / "images"
    for name, (source, settings) in PICTURES.items():
        rz.load_scene(source, **settings).save(folder / name)
        print(folder / name)
