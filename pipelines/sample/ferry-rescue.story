PORT ESKER (Coast Wire) -- Rescue crews pulled 43 people from the water on Tuesday after a ferry struck a sandbar and capsized outside Port Esker harbor, the coast guard said.

The ferry, which was carrying commuters to Tarn Island, ran aground in thick fog shortly before 7 a.m. Passengers broke windows and climbed onto the hull as the vessel rolled.

"People were passing children over their heads," said Odile Marsh, a nurse who swam to a fishing boat. "Nobody panicked until the lights went out."

Six passengers were treated for hypothermia at Esker General Hospital. During the rescue, a helicopter crew lifted the captain from the wheelhouse.

Investigators will examine whether the ship's radar failed. The operator has suspended all crossings until the inquiry ends.

@highlight

Crews rescue 43 people after a ferry capsizes outside Port Esker

@highlight

Six passengers are treated for hypothermia

@highlight

The operator suspends crossings while investigators examine the radar
