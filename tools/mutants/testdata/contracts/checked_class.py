import icontract


@icontract.invariant(lambda self: 0 <= self.level <= 10)
class Tank:
    def __init__(self) -> None:
        self.level = 5

    @icontract.require(lambda self, n: 0 <= n <= self.level)
    def drain(self, n: int) -> None:
        self.level -= n


def halve(tank: Tank) -> None:
    tank.drain(tank.level // 2)
