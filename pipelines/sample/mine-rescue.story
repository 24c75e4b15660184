Eleven miners were brought to the surface on Wednesday, four days after a collapse trapped them in a copper mine at Karsk Ridge.

Rescuers drilled a narrow shaft and lowered food and water while they cleared the main tunnel. Relatives who had camped at the gate wept as the men emerged.

The miners survived by rationing their lunches and drinking from a leaking pipe. Doctors expect all of them to recover.

The government has closed the mine and ordered an investigation. Inspectors fined its owner twice last year for ignoring safety rules.

@highlight

Eleven miners are rescued four days after a collapse

@highlight

They survived by rationing lunches and drinking from a pipe

@highlight

The government closes the mine and orders an investigation
