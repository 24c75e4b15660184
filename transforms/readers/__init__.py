"""From paths to articles: `listing` finds the files, and `files` streams each by its format."""
