"""What a game is: positions, rules, boards, and their records and pictures."""
