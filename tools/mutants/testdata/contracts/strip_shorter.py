#@ ensures len(result) <= len(name)
def tidy(name: str) -> str:
    return name.rstrip()
