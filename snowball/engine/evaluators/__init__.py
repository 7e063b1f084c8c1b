"""What scores a position: the interface, the networks that fit any game, and a user's functions."""
