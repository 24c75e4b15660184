Divers freed a young humpback whale from fishing gear off Gannet Point on Friday, in an operation that took seven hours.

A lobster boat spotted the animal at dawn and radioed for help. Ropes had wrapped around its tail and were dragging it under.

The team attached floats to slow the whale and then cut the lines with knives on long poles. It swam north and later joined two adults.

Entanglements have doubled in ten years, and conservation groups are urging the state to require weaker ropes. Fishermen oppose the rule, saying that it would cost too much.

@highlight

Divers free a humpback whale from fishing gear

@highlight

The operation took seven hours

@highlight

Conservation groups urge the state to require weaker ropes
