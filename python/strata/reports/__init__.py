"""The types of results. Their attributes are the members of the commands' JSON.

A member that the JSON leaves out is None, or else false, zero or an empty list. The parts of a
report are frozen dataclasses, which this package's modules define.
"""
from ._report import Report
from .compare import Diff, IrDiff, Verdicts
from .listing import Function, Functions, Listing
from .profile import HotFunction, Profile, ProfileDiff
from .size import Layout, Sizes
from .trace import Trace
from .why import Why

__all__ = ["Diff", "Function", "Functions", "HotFunction", "IrDiff", "Layout", "Listing", "Profile",
           "ProfileDiff", "Report", "Sizes", "Trace", "Verdicts", "Why"]
