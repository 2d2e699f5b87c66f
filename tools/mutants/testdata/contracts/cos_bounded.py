import math


#@ requires math.isfinite(angle)
#@ ensures -1.0 <= result <= 1.0
def lean(angle: float) -> float:
    return math.cos(angle)
