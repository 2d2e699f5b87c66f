#@ ensures result <= len(ids)
def visitors(ids: list[int]) -> int:
    return len(set(ids))
