import math


#@ requires variance >= 0.0
#@ ensures result >= 0.0
def spread(variance: float) -> float:
    return math.sqrt(variance)
