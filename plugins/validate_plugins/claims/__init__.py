"""What contracts, boards and builder gates have in common. It registers nothing."""
