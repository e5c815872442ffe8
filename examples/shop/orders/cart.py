"""What a customer is about to buy."""

from orders.payment import Payment


class Cart:
    def __init__(self, payment: Payment) -> None:
        self.payment = payment
        self.prices: dict[str, int] = {}

    def get(self, item: str) -> int:
        return self.prices.get(item, 0)

    def add(self, item: str, cents: int) -> None:
        self.prices[item] = self.get(item) + cents

    def checkout(self) -> str:
        return self.payment.charge(sum(self.prices.values()))
