class Account:
    def __init__(self, balance: int):
        self.balance = balance

    #@ requires self.balance >= 0 and 0 <= amount <= self.balance
    #@ ensures self.balance >= 0
    def withdraw(self, amount: int) -> None:
        self.balance -= amount
