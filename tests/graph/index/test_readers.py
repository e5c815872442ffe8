import random
from contextlib import closing

from trimmrog.graph.index import database
from trimmrog.graph.index.read_search import MAX_SEARCHED_READS, Readers, packed


def test_exactly_the_files_that_made_a_read_are_found(tmp_path):
    chance = random.Random(1)
    # Many share the 20 bits of a sketch, and some would be surrogates as characters.
    pool = [chance.getrandbits(12) << 20 | low for low in range(0xD7F0, 0xD810) for _ in range(8)]
    made = {}
    db, _ = database.open_database(tmp_path / "tree.db", database.INDEX_SCHEMA)
    with closing(db):
        readers = Readers(db)
        for turn in range(300):
            path = f"{chance.randrange(60)}.py"
            made[path] = set(chance.sample(pool, chance.randrange(6)))
            readers.note(path, packed(made[path]))
            if turn % 100 == 99:
                readers = Readers(db)
            if turn % 7 == 0:
                db.execute("DELETE FROM reads WHERE path = ?", (path,))
                del made[path]
            wanted = set(chance.sample(pool, chance.choice((0, 1, 5, MAX_SEARCHED_READS + 1))))
            assert sorted(readers.of(wanted)) == sorted(p for p in made if made[p] & wanted)
