from paralin.cli import main

main()
