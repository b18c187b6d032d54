"""Runs unittest in an interpreter that has ASan's runtime preloaded."""
import ctypes
import importlib
import os
import unittest

# The compilers that the tests start would be slow with it, and would report their own leaks.
del os.environ["LD_PRELOAD"]

# NumPy never frees what it makes as it is imported.
runtime = ctypes.CDLL(None)
runtime.__lsan_disable()
importlib.import_module("numpy")
runtime.__lsan_enable()

unittest.main(None)
