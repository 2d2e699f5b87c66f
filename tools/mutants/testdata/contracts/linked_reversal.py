from __future__ import annotations

#@ predicate linked(n: Node | None) = n is None or linked(n.next)
#@ spec values(n: Node | None) -> list[int] = [] if n is None else [n.value] + values(n.next)
#@ spec backwards(n: Node | None) -> list[int] = [] if n is None else backwards(n.next) + [n.value]


class Node:
    def __init__(self, value: int, next: Node | None):
        self.value, self.next = value, next


#@ requires linked(head)
#@ modifies nodes(head)
#@ ensures linked(result) and backwards(result) == old(values(head))
def reverse(head: Node | None) -> Node | None:
    done = None
    while head is not None:
        #@ invariant linked(head) and linked(done) and separate(head, done)
        #@ invariant backwards(done) + values(head) == old(values(head))
        head.next, done, head = done, head, head.next
    return done
