class Account:
    #@ invariant self.balance >= 0
    def __init__(self):
        self.balance = 0
        self.log: list[int] = []

    #@ requires 0 <= amount <= self.balance
    #@ ensures self.balance == old(self.balance) - amount and self.log[-1] == -amount
    def withdraw(self, amount: int) -> None:
        self.balance -= amount
        self.log.append(-amount)
