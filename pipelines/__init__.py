"""Commands: options and wiring only."""
