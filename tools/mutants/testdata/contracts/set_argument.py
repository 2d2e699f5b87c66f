#@ ensures tag in tags
def mark(tags: set[str], tag: str) -> None:
    tags.add(tag)
