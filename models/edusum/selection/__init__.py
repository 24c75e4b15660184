"""The selectors: clauses by expected ROUGE, and the paper's pointer over EDUs."""
