"""Turn a touch on the screen into a point of the 2D world, and mark it there.

python examples/touch.py
"""

from pathlib import Path

import rasterizer as rz

world = rz.load_scene(Path(__file__).with_name("camera_2d.toml"), zoom=2)
x, y = world.camera.touch((120, 80), world.size)
print(f"pixel (120, 80) is ({x:g}, {y:g}) in the world")

mark = rz.Object(rz.box((1, 1, 0)), position=(x, y, 1), rotation=(0, 0, 45), color="tomato")
scene = rz.Scene([*world.scene.objects, mark])
rz.render(scene, world.camera, world.style, size=world.size).save("output/touch.png")
