Marrow Town won the county cup for the first time on Saturday, beating Dunmere 3-2 with a goal in the last minute of extra time.

Dunmere led twice in the first half, but lost their goalkeeper to a red card after an hour. Substitute Kofi Brandt equalized with a header and then scored the winner from twenty yards.

Celebration: Brandt (centre) with the trophy

"I nearly retired in January," said Brandt, who broke his ankle last season. "My daughter talked me out of it."

The club will parade the trophy through the town on Monday.

@highlight

Marrow Town beat Dunmere 3-2 to win the county cup

@highlight

Substitute Kofi Brandt scores twice

@highlight

Dunmere's goalkeeper was sent off after an hour
