"""Finding where code went."""

from trimmrog.repo import moves

SAVE = "def save(order, place):\n    place.append(order.number)\n    return len(place)\n"


def test_a_sketch_is_what_earlier_releases_stored():
    assert moves.sketch("def save(order): pass", "save") == (
        1928546385,
        2238038032,
        3553974890,
        4160985389,
    )


def test_only_each_others_single_best_match_is_a_pair():
    def paired(gone, come):
        return moves.pairs(gone, come, lambda old, new: 1 - abs(old - new) / 10, 0.5)

    assert paired([10, 20], [21, 12]) == [(10, 12), (20, 21)]
    assert paired([10, 13], [12]) == [(13, 12)]
    assert paired([10], [9, 11]) == paired([9, 11], [10]) == []
    assert paired([10], [16]) == paired([10], []) == paired([], [10]) == []


def test_a_file_is_followed_through_renames_and_rewrites(repo):
    other = "class Other:\n    pass\n" * 5
    repo.commit({"a.py": SAVE, "gone.py": "x = 1\n"})
    repo.commit({"a.py": None, "b.py": SAVE})
    repo.commit({"b.py": other, "gone.py": None})
    tip = repo.commit({"b.py": None, "c.py": other})
    paths = ["a.py", "gone.py", "never.py", "../a.py", "/a.py", "a\0.py"]
    found = [moves.renamed_to(repo.root, tip, path, {"c.py"}.__contains__) for path in paths]
    assert found == ["c.py", "", "", "", "", ""]
    assert sorted(moves.deleted(repo.root, tip, paths)) == ["a.py", "gone.py"]
