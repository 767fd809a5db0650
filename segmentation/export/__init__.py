"""Files to hand on. They calculate nothing."""
