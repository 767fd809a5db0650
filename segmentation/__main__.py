from segmentation.cli import main

main()
