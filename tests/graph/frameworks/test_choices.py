"""Reading code once for each thing that it can mean."""

from itertools import product

from trimmrog.graph.frameworks.reading.choices import Choices


def test_combinations_that_each_say_something_are_all_read():
    choices = Choices()
    found = choices.readings(lambda: [tuple(choices.pick(key, "ab") for key in range(7))])
    assert found == list(product("ab", repeat=7))


def test_where_nothing_comes_of_them_each_option_is_still_read_but_not_each_combination():
    choices, read = Choices(), []
    assert not choices.readings(
        lambda: read.append([choices.pick(k, "ab") for k in range(30)]) or []
    )
    assert len(read) < 60
    assert all({each[key] for each in read} == {"a", "b"} for key in range(30))


def test_the_last_of_many_callers_is_read_though_the_others_say_nothing():
    choices = Choices()
    assert choices.readings(lambda: {choices.pick("caller", range(500))} & {499}) == [499]
