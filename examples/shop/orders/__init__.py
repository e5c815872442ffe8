"""Takes orders and charges for them."""

from orders.cart import Cart

__all__ = ["Cart"]
