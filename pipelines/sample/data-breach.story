Hackers stole the records of two million customers from the airline Norvane in an attack that went unnoticed for months, the company admitted on Tuesday.

The intruders copied names, addresses and passport numbers after tricking an employee into revealing a password. The airline detected the breach in October but waited six weeks to report it.

The privacy regulator condemned the delay and launched an inquiry. Norvane's security chief has resigned.

The company apologized and offered to pay for new passports.

@highlight

Hackers steal records of two million Norvane customers

@highlight

The airline waited six weeks to report the breach

@highlight

Its security chief resigns
