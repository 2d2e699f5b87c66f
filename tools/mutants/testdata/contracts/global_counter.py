issued = 0


#@ ensures result == old(issued) + 1
def next_id() -> int:
    global issued
    issued += 1
    return issued
