"""A visitor's work in the dashboard, the steps that change it, and their history. Nothing here draws."""
