from orders import Cart
from orders.payment import Card


def test_checkout_charges_the_total():
    cart = Cart(Card())
    cart.add("tea", 450)
    assert cart.checkout().endswith("4.50")
