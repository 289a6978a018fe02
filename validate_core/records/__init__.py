"""The typed, frozen values that pass from one stage to the next."""
