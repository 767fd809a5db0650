"""What the order lines say of the goods: add-ons, what to offer next, and where money is lost."""
