"""A game's loop: each frame is a new scene, drawn into an array that any toolkit can show.

python examples/game_loop.py        # writes output/game_loop.gif
"""

import rasterizer as rz

fighter = rz.colored(rz.load("fighter"))
rock = rz.box(3)
style = rz.Style.theme("dark", edges="feature", fill="#161b22", depth_cue=0.8, depth_range=(15, 90))
camera = rz.Camera(eye=(0, 9, 22), target=(0, 0, -10), lens=rz.Perspective(50))


def play(frames):
    rocks = []
    for frame in range(frames):
        rocks = [(x, z + 2) for x, z in rocks if z < 20]
        if frame % 8 == 4:  # Until the first one comes, the sector is empty.
            rocks.append((frame * 7 % 25 - 12, -70))
        sector = rz.Scene(
            rz.Object(rock, position=(x, 0, z), rotation=(3 * z, 2 * z, 0)) for x, z in rocks
        )
        player = rz.Object(fighter, rotation=(0, 180, abs(frame % 48 - 24) - 12))
        yield rz.render([player, sector], camera, style, size=(480, 270))


rz.save_frames(play(96), "output/game_loop.gif", fps=25)
