"""EDUSum, after Li, Wu and Li (ACL 2020), and a selector that also sees events."""
