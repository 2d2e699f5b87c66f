#@ requires 0.0 <= price <= 1e9 and 0.0 <= rate <= 1.0
#@ ensures 0.0 <= result <= price
def discounted(price: float, rate: float) -> float:
    return price * (1.0 - rate)
