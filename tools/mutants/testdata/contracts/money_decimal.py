from decimal import Decimal


#@ requires 0 <= cents <= 10**9
#@ ensures result >= 0
def dollars(cents: int) -> Decimal:
    return Decimal(cents) / 100
