"""The board in the browser: a `table` holds the game, and the page uses it through the `server`."""
