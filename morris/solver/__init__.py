"""Morris solved: tables of every position's value, and what can be learnt from them."""
