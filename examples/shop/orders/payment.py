"""Ways to pay."""

import secrets


class Payment:
    def charge(self, cents: int) -> str:
        raise NotImplementedError


class Card(Payment):
    def charge(self, cents: int) -> str:
        return receipt(cents)


def receipt(cents: int) -> str:
    return f"{secrets.token_hex(4)}: {cents / 100:.2f}"
