"""The checkers board in the browser: a `table` holds the game, and `routes` lets the page in `static` use it."""
