"""Hub, the text protocol of draughts engines, from both sides."""
