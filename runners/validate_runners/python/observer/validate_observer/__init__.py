"""The part of the runner that runs in the project's interpreter and records what happens.

It needs only the standard library of Python 3.8, and judges nothing.
"""
