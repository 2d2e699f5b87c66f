class Counter:
    def __init__(self, n: int):
        self.n = n

    #@ ensures self.n == n
    def reset(self, n: int) -> None:
        self.n = n
