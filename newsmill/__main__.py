"""`python -m newsmill`, which is the `newsmill` command."""

from newsmill.command import main

main()
