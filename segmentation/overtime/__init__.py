"""Who moved between segments, and whether segments foretell anything."""
