A fire destroyed a furniture warehouse in Corvale on Monday night, injuring two firefighters and forcing about 300 people from their homes.

The blaze began in a loading bay and spread to the roof within minutes. Firefighters battled the flames for nine hours, and an explosion shattered windows across the street.

Police arrested a former employee on Tuesday and charged him with arson. He was dismissed in March after a dispute over wages, according to court papers.

His lawyer denied the charge and asked the judge to release him on bail.

Residents began returning at noon, when inspectors declared the air safe. The owners have promised to rebuild.

@highlight

Fire destroys a Corvale warehouse and injures two firefighters

@highlight

Police charge a former employee with arson

@highlight

About 300 residents fled their homes
