from rasterizer.cli import main

main()
