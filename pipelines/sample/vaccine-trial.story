An experimental vaccine protected four in five children against marsh fever in a large trial, researchers reported on Monday.

The study followed 9,000 children in three countries for two years. Those who received the vaccine were far less likely to be admitted to a hospital, and none died of the disease.

Some children developed a mild rash, which faded within a week. The scientists do not yet know how long the protection lasts.

The manufacturer will apply for approval in the spring. It has pledged to sell each dose for less than $2.

@highlight

Vaccine protects four in five children against marsh fever

@highlight

The trial followed 9,000 children for two years

@highlight

The manufacturer will apply for approval in the spring
