"""Segments where the data lives: SQL, DuckDB, PostgreSQL and Spark."""
