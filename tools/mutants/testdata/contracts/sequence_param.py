from typing import Sequence


#@ requires len(readings) > 0
#@ ensures result == readings[len(readings) - 1]
def latest(readings: Sequence[int]) -> int:
    return readings[-1]
