"""Customers become points: fill, reshape, scale, weigh and reduce."""
