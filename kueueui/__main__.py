from kueueui.cli import main

main()
