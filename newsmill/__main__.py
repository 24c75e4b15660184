"""`python -m newsmill`, which is the `newsmill` command."""

from newsmill.command import main

if __name__ == "__main__":
    main()
