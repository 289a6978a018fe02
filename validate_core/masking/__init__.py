"""Finding the environment's secrets, and hiding them in all that we write."""
