"""A Table becomes Customers, with a receipt for every row."""
