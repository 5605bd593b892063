"""What is drawn and how it is seen: meshes, scenes, cameras and styles."""
