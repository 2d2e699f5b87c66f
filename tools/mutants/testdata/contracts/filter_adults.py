#@ ensures forall a in result :: a >= 18
#@ ensures len(result) <= len(ages)
def adults(ages: list[int]) -> list[int]:
    return [a for a in ages if a >= 18]
