A wildfire driven by strong winds burned 60 houses in the Pell Valley on Thursday and forced the evacuation of two towns.

The fire started beside a power line and jumped a highway within an hour. Aircraft dropped water until smoke grounded them in the late afternoon.

No one was killed, but three firefighters were injured when their truck overturned. Volunteers drove hundreds of horses to a fairground.

Officials hope that cooler weather will help crews to contain the blaze by Sunday. The power company said that it was cooperating with investigators.

@highlight

Wildfire burns 60 houses in the Pell Valley

@highlight

Two towns are evacuated and three firefighters are injured

@highlight

The fire started beside a power line
