Transport Minister Edda Solberg resigned on Friday after a newspaper revealed that she had accepted holidays from a road builder.

The company won contracts worth $90 million while she ran the department. Solberg denied any wrongdoing, but acknowledged that she had failed to declare the trips.

The prime minister, who defended her on Monday, withdrew his support when a coalition partner threatened to quit. Her resignation is the third from the cabinet this year.

Opposition leaders demanded an early election, and prosecutors began reviewing the contracts.

@highlight

Transport Minister Edda Solberg resigns over holidays from a road builder

@highlight

The company won contracts worth $90 million

@highlight

Opposition leaders demand an early election
