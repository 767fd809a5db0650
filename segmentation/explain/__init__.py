"""Profiles, names and rules, in the analyst's own units."""
