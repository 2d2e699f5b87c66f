"""Limits on a child. Passing one on time kills it, which works even inside a long call of C code."""

import resource
import signal

SPARE_MEMORY = 256 << 20
IMPORT_SECONDS = 5.0


class Exhausted(BaseException):
    """A snippet has executed as many steps as it may."""


def wall_seconds(cpu_seconds: float) -> float:
    """Return how long to wait for code that sleeps or blocks."""
    return 2 + 4 * cpu_seconds if cpu_seconds else 0


def start_timers(cpu_seconds: float) -> None:
    """Arm both timers, or with 0 disarm them."""
    signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
    signal.setitimer(signal.ITIMER_REAL, wall_seconds(cpu_seconds))


def allow_import() -> None:
    """Give time for an import inside a call, which only the first call pays for."""
    if 0 < signal.getitimer(signal.ITIMER_PROF)[0] < IMPORT_SECONDS / 2:
        start_timers(IMPORT_SECONDS)


def confine_memory() -> None:
    """Allow a little more than the import took, so that a huge allocation fails at once."""
    try:
        with open("/proc/self/statm") as file:
            most = int(file.read().split()[0]) * resource.getpagesize() + SPARE_MEMORY
    except OSError:
        most = 1 << 30
    try:
        resource.setrlimit(resource.RLIMIT_AS, (most, most))
    except ValueError:
        pass  # the limit is lower already, or this system has no such limit
