#@ ensures forall w in words :: w in result and result[w] >= 1
def tally(words: list[str]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for word in words:
        #@ invariant forall k in counts :: counts[k] >= 1
        #@ invariant forall w in words[:loop_index()] :: w in counts
        counts[word] = counts.get(word, 0) + 1
    return counts
