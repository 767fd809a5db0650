"""State and widgets shared by the dashboard's pages."""
