"""The front door: the `newsmill` command, and `analyse`."""
