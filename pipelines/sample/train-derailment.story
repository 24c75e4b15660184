A freight train derailed near Holm Junction on Monday, spilling diesel into a creek and closing the main line to the coast.

Fourteen cars left the track on a curve. The driver jumped clear and suffered a broken arm.

Crews laid barriers across the creek to contain the spill, and officials warned farmers not to water their animals there. The cleanup could last a month.

An inspection in April found cracks in the rail, but the repairs were postponed. The safety board has opened an investigation into the crash.

@highlight

Freight train derails and spills diesel into a creek

@highlight

The driver suffered a broken arm

@highlight

An April inspection found cracks, but repairs were postponed
