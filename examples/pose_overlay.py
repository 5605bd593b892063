"""An estimated pose, drawn over a photograph from a lens with barrel distortion.

python examples/pose_overlay.py     # writes output/pose_overlay.png and its buffers
"""

import numpy as np

import rasterizer as rz

# As cv2.calibrateCamera and cv2.solvePnP give them. The camera stands at the origin.
K, distortion = [[520, 0, 320], [0, 520, 240], [0, 0, 1]], [-0.28, 0.09, 0.001, -0.001, 0]
pose = np.array([[0.8, 0, 0.6, 3], [0.36, -0.8, -0.48, 1], [0.48, 0.6, -0.64, 12], [0, 0, 0, 1]])
camera = rz.Camera.from_opencv(K, np.identity(3), (0, 0, 0), distortion)

# A wall seen through the same lens stands in for the photograph. Yours would be over="photo.jpg".
wall = rz.Object(rz.grid(60, 2, up="z"), position=(0, 0, 25))
photo = rz.render(wall, camera, rz.Style(color="#888", background="#333"), size=(640, 480))

ship = rz.Object(rz.load("ship"), matrix=pose)
style = rz.Style(color="lime", width=1.5, fill="rgb(0 255 0 / 25%)")
rz.render(ship, camera, style, over=photo).save("output/pose_overlay.png")
rz.buffers(ship, camera, size=photo.size).save("output/pose_overlay.npz")
