"""Everything in a row that depends on the summary: salience labels and oracles."""
