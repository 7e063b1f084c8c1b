"""The squares' names, and the board's symmetries."""

SQUARES = [file + rank for rank in "12345678" for file in "abcdefgh"]
# A mirror and a flip about a1-h8, which together make all eight.
SYMMETRIES = ([square ^ 7 for square in range(64)], [square % 8 * 8 + square // 8 for square in range(64)])
