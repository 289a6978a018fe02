"""What teams want none of in a product: holes in its types, reminders, debug output and more."""
