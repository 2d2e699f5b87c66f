"""Keep the project's code from changing, by accident, what Landlock leaves open: the metadata of other files."""

import errno
import os
import sys

CHANGES = frozenset({"os.chmod", "os.chown", "os.chflags", "os.utime", "os.setxattr", "os.removexattr"})


def confine(*folders: str) -> None:
    """Refuse such a change outside some folders. A mutated test may try one on any path."""
    own = tuple(os.path.join(os.path.realpath(folder), "") for folder in folders)

    def audit(event: str, arguments: tuple[object, ...]) -> None:
        if event in CHANGES and isinstance(path := arguments[0], (str, bytes, os.PathLike)):
            if not os.path.join(os.path.realpath(os.fsdecode(path)), "").startswith(own):
                raise PermissionError(errno.EPERM, os.strerror(errno.EPERM), path)

    sys.addaudithook(audit)
