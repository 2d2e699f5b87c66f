class Ticket:
    def __init__(self, seat: int):
        self.seat = seat


#@ ensures result.seat == last + 1
def next_ticket(last: int) -> Ticket:
    return Ticket(last + 1)
