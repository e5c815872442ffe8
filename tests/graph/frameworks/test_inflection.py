import pytest

from trimmrog.graph.frameworks.inflection import camel, plural, singular, snake

PAIRS = """order/orders story/stories day/days status/statuses address/addresses box/boxes
    person/people SalesPerson/SalesPeople child/children news/news human/humans woman/women
    analysis/analyses shelf/shelves knife/knives movie/movies cache/caches batch/batches
    index/indices medium/media quiz/quizzes price/prices response/responses archive/archives"""


@pytest.mark.parametrize("pair", PAIRS.split())
def test_either_form_is_made_from_either(pair):
    one, many = pair.split("/")
    assert (plural(one), plural(many), singular(one), singular(many)) == (many, many, one, one)


def test_names_change_their_case():
    assert list(map(snake, ["OrderItem", "HTTPLog", "userId", "S3Key"])) == [
        *("order_item", "http_log", "user_id", "s3_key")
    ]
    assert camel("order_item") == "OrderItem"
