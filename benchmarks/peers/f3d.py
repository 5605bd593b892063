"""One F3D process that draws a model, or each in a folder, as black edges on unlit white faces."""

import os
import sys
from pathlib import Path

import f3d


def main(source: str, folder: str, size: str, camera: str) -> None:
    os.environ["LIBGL_ALWAYS_SOFTWARE"] = "1"
    f3d.Log.set_verbose_level(f3d.Log.QUIET)
    if source.endswith((".off", ".3mf")):
        f3d.Engine.load_plugin("assimp", [])
    if source.lower().endswith((".step", ".stp")):
        f3d.Engine.load_plugin("occt", [])
        f3d.Engine.set_reader_option("STEP.read_wire", "0")  # With wires it shows no edges.
    engine = f3d.Engine.create_egl()
    engine.options.update({"render.show_edges": True, "model.unlit": True})
    engine.options.update({"model.color.rgb": [1, 1, 1], "render.background.color": [1, 1, 1]})
    engine.window.size = tuple(map(int, size.split("x")))
    numbers = tuple(map(float, camera.split(",")))
    for model in sorted(Path(source).iterdir()) if Path(source).is_dir() else [Path(source)]:
        engine.scene.clear().add(model)
        engine.window.camera.state = f3d.CameraState(numbers[:3], numbers[3:], (0, 1, 0), 30)
        engine.window.render_to_image().save(Path(folder, f"{model.stem}.png"))


if __name__ == "__main__":
    main(*sys.argv[1:])
