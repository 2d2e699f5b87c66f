#@ requires rows >= 0 and cols >= 0
#@ ensures result == rows * cols
def cells(rows: int, cols: int) -> int:
    seen = 0
    for _ in range(rows):
        for _ in range(cols):
            seen += 1
    return seen
