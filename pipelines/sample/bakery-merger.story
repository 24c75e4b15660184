Penwick Foods agreed on Wednesday to buy its rival Aldous Bakeries for $410 million, creating the region's largest bread maker.

The deal follows months of negotiations and two rejected bids. Shares in Aldous jumped 22 percent after the announcement, while Penwick's slipped.

The combined company plans to close three plants and cut about 600 jobs by next summer. Union officials criticized the closures and threatened to strike.

Regulators must still approve the takeover. They blocked a similar merger in 2009, arguing that it would raise prices.

@highlight

Penwick Foods agrees to buy Aldous Bakeries for $410 million

@highlight

Three plants will close and about 600 jobs will be cut

@highlight

Regulators must still approve the takeover
