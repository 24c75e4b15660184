A strong earthquake shook the Selvan highlands early Thursday, killing at least 18 people and cutting roads to dozens of villages.

The quake struck at 4:12 a.m., while most residents were asleep. A school dormitory collapsed in the town of Miral, and landslides buried part of the main highway.

Soldiers dug through the rubble with shovels because cranes could not reach the town. They found two girls alive on Thursday evening.

The government declared an emergency and appealed for tents and blankets. Aid agencies fear that the toll will rise, since snow is expected over the weekend.

@highlight

Earthquake kills at least 18 people in the Selvan highlands

@highlight

Soldiers find two girls alive in the rubble

@highlight

The government declares an emergency and appeals for tents
