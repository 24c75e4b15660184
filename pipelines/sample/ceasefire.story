The government of Orsia and northern rebels signed a cease-fire on Wednesday, raising hopes of ending a war that has displaced 400,000 people.

Under the agreement, both sides will withdraw heavy weapons from the front line and exchange prisoners within a month. Foreign observers will monitor the truce.

Fighting continued until hours before the ceremony. Shells hit a market in Dravo on Tuesday, wounding 15 people, and each side accused the other of the attack.

Two earlier truces collapsed within weeks. Talks on elections are due to begin in September.

@highlight

Orsia's government and rebels sign a cease-fire

@highlight

Both sides will withdraw heavy weapons and exchange prisoners

@highlight

Shelling wounded 15 people a day earlier
