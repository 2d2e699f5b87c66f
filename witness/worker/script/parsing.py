"""Parse source in a process that also runs the project's code."""

import ast
import gc


def parse(source: str | bytes, path: str = "<unknown>") -> ast.Module:
    """Be ast.parse, with no finalizer running meanwhile. On CPython 3.11, one that parses too makes it fail."""
    collects = gc.isenabled()
    gc.disable()
    try:
        return ast.parse(source, path)
    finally:
        if collects:
            gc.enable()
