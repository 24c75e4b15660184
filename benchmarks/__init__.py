"""Speed and memory measurements. `docs/performance.md` has their latest results."""
