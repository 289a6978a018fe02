"""The part of the runner that lives in the project's interpreter and writes down what happens.

It needs only the standard library of Python 3.8, and judges nothing.
"""
