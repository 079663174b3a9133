"""What the graph implies: walks, orders and what needs a person."""
