import random
from contextlib import closing

from trimmrog.graph.index.database import Database
from trimmrog.graph.index.read_search import MAX_SEARCHED_READS, ReadSearch, packed
from trimmrog.graph.index.schema import SCHEMA, Table


def test_exactly_the_files_that_made_a_read_are_found(tmp_path):
    chance = random.Random(1)
    # Many share the 20 bits of a sketch, and some would be surrogates as characters.
    pool = [chance.getrandbits(12) << 20 | low for low in range(0xD7F0, 0xD810) for _ in range(8)]
    made = {}
    with closing(Database(tmp_path / "tree.db")) as db:
        db.create(SCHEMA)
        search = ReadSearch(db, Table.READS)
        for turn in range(300):
            path = f"{chance.randrange(60)}.py"
            made[path] = set(chance.sample(pool, chance.randrange(6)))
            search.note(path, packed(made[path]))
            if turn % 100 == 99:
                search = ReadSearch(db, Table.READS)
            if turn % 7 == 0:
                db.run("DELETE FROM reads WHERE path = ?", path)
                del made[path]
            wanted = set(chance.sample(pool, chance.choice((0, 1, 5, MAX_SEARCHED_READS + 1))))
            found = search.files_that_read(wanted)
            assert sorted(found) == sorted(path for path in made if made[path] & wanted)
