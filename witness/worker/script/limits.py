"""Limits on a child. Passing one on time kills it, which works even inside a long call of C code."""

import resource
import signal
import time

SPARE_MEMORY = 256 << 20
USUAL_MEMORY = 30 << 20
IMPORT_SECONDS = 5.0
LEAST_SLEEP = 0.02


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


def asleep(pid: int) -> int | None:
    """Return the processor time of a process that is sleeping, and None if it is not or the system does not say."""
    try:
        with open(f"/proc/{pid}/stat") as file:
            fields = file.read().rpartition(")")[2].split()
    except OSError:
        return None
    return int(fields[11]) + int(fields[12]) if fields[0] == "S" else None


class SleepTimer:
    """Measures how long this process sleeps. Time spent waiting for a busy processor is left out."""

    def __init__(self) -> None:
        self.before = self._now()

    @staticmethod
    def _now() -> tuple[int, float]:
        usage = resource.getrusage(resource.RUSAGE_SELF)
        return usage.ru_nvcsw, time.monotonic() - usage.ru_utime - usage.ru_stime

    def seconds(self) -> float:
        sleeps, idle = self._now()
        return idle - self.before[1] if sleeps > self.before[0] and idle - self.before[1] > LEAST_SLEEP else 0


def memory(pids: list[int]) -> int:
    """Estimate the bytes that this process and its forks hold. A fork has copied about half of what it sees."""
    try:
        pages = []
        for pid in pids:
            with open(f"/proc/{pid}/statm") as file:
                pages.append(int(file.read().split()[1]))
    except OSError:
        return len(pids) * USUAL_MEMORY
    return (pages[0] + sum(max(size - pages[0] // 2, 0) for size in pages[1:])) * resource.getpagesize()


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
