Voters in Lower Brack elected a 29-year-old bus driver as mayor on Sunday, ending the governing party's forty years in power.

Ilse Varga won 54 percent of the vote after a campaign that focused on rents and flooding. Turnout reached a record, and some polling stations ran out of ballots by the afternoon.

The defeated mayor, Anton Reese, conceded shortly after midnight and congratulated her in a brief speech. His popularity fell last year when auditors discovered that flood barriers had never been built.

Varga told supporters that she would freeze rents and publish every city contract. She will be sworn in on June 1.

@highlight

Bus driver Ilse Varga is elected mayor of Lower Brack

@highlight

Her campaign focused on rents and flooding

@highlight

She promises to freeze rents and publish city contracts
