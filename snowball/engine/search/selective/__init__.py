"""The search for real play: deeper and deeper, and most deeply where it matters, until a limit is met."""
