By
Tamsin Orrell

PUBLISHED:

09:14 EST, 4 March 2013

|

UPDATED:

11:02 EST, 4 March 2013

Thousands of nurses walked out of hospitals across Hadlin County yesterday after
talks over pay collapsed.

The strike forced managers to cancel more than 900 operations. Emergency wards stayed open, but patients waited up to eleven hours to see a doctor.

Scroll down for video

The union is demanding a rise of six per cent. Its members rejected an offer of two per cent in a ballot last month.

'We have warned them for three years that people are leaving,' said union leader Bryn Calloway, who joined a march through the town centre.

Negotiations will resume on Friday.

@highlight

Nurses strike across Hadlin County after pay talks collapse

@highlight

More than 900 operations were cancelled

@highlight

Union demands a six per cent rise
