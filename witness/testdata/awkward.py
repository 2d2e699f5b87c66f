"""Code on which the worker's survey has crashed."""

import types


def is_union(x):
    return isinstance(x, (types.UnionType, types.GenericAlias))
