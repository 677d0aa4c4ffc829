from survpath.cli import main

main()
