"""From cleaned text to a row: tokens, sentences, syntax, events and EDUs."""
