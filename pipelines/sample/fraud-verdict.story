A jury convicted a former bank treasurer of fraud on Thursday, finding that he stole $8 million from customers over a decade.

Prosecutors showed that Lionel Strake forged statements and moved the money through accounts in his mother's name. He spent much of it on racehorses.

The theft was discovered when a clerk noticed a misspelled signature. Strake fled abroad but was arrested at an airport two weeks later.

During the trial he testified that he had meant to repay everything. He faces up to 20 years in prison when he is sentenced in May.

@highlight

Former bank treasurer is convicted of stealing $8 million

@highlight

A clerk noticed a misspelled signature

@highlight

He faces up to 20 years in prison
