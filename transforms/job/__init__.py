"""What makes annotation a resumable job. `docs/architecture.md` follows one from end to end."""
