"""One computed Report, and the figures drawn from it."""
