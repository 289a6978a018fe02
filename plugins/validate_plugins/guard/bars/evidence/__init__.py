"""Evidence that a change binds to a bar, or edits: does it measure anything?"""
