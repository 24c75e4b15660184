The Wend River burst its banks on Sunday, flooding 1,200 homes in Ashby Cross after three days of heavy rain.

Police evacuated a care home by boat, and hundreds of people spent the night in a sports hall. A man died when his car was swept off a bridge.

Engineers opened a dam upstream to relieve the pressure on its wall, a decision that some residents blamed for the damage. The water authority defended the release and said that a collapse would have been far worse.

Forecasters expect the river to peak on Tuesday.

@highlight

Wend River floods 1,200 homes in Ashby Cross

@highlight

A man dies after his car is swept off a bridge

@highlight

Residents blame a decision to open a dam
