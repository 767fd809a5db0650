"""How far to trust the segments."""
