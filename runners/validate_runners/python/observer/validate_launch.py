"""Starts a tool. Under `python -m`, a file in the working folder could take the tool's place."""

import os
import runpy
import sys

if __name__ == "__main__":
    tool = sys.argv.pop(1)
    if tool == "pytest":
        runpy.run_module("pytest", run_name="__main__", alter_sys=True)
    else:
        module = __import__("validate_observer." + tool, fromlist=["main"])
        if tool == "unittest_runner":
            sys.path.insert(0, os.getcwd())
        arguments, sys.argv[1:] = sys.argv[1:], []
        module.main(*arguments)
