"""Files become a Table: format, header row, numbers, dates and what the columns mean."""
