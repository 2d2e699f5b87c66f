#@ ensures forall v in result :: v % 2 == 1
def odds(limit: int):
    for k in range(limit):
        if k % 2 == 1:
            yield k
