"""Opening the product as its users do."""
