About 5,000 parents and teachers marched on the Verrin state capitol on Saturday to protest a plan to close 30 rural schools.

The demonstration was mostly peaceful, although police arrested nine people who blocked a highway. Speakers said that some children would have to travel two hours each way.

The governor proposed the closures in January to reduce a budget deficit. She met organizers after the rally and agreed to delay a vote until the fall.

"We came to save our villages," said Pia Lund, a teacher.

@highlight

About 5,000 people protest a plan to close rural schools

@highlight

Police arrest nine who blocked a highway

@highlight

The governor agrees to delay a vote
