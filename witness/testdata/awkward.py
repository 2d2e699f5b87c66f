"""Code on which the worker's survey has crashed."""

import types


def is_union(x):
    return isinstance(x, (types.UnionType, types.GenericAlias))


@object.__new__
class Singleton:
    """Its name means its one instance."""

    def __init__(self):
        self.count = 0

    def double(self, n):
        return 2 * n

    @property
    def size(self):
        return 1
