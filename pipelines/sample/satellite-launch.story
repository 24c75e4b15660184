A rocket built by students carried a weather satellite into orbit on Saturday, after two earlier attempts failed.

The launch from Cape Lorne was delayed for an hour by high winds. Controllers cheered when the satellite unfolded its solar panels and sent its first signal.

The team's first rocket exploded on the pad in 2011, and the second fell into the sea. The students redesigned the fuel pump and raised money by selling pieces of the wreckage.

The satellite will track storms for five years.

@highlight

Student-built rocket carries a weather satellite into orbit

@highlight

Two earlier attempts failed

@highlight

The satellite will track storms for five years
