"""Spring Data: a call on a repository is a use of its entity."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.frameworks.claims import Claim, Link
from trimmrog.graph.frameworks.members import class_of
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import Term
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use
from trimmrog.graph.model import REFERENCE

_DATA = "org.springframework.data"
_REPOSITORY = rf"{_DATA}(.\w+)*.\w*(Repository|SpecificationExecutor|PredicateExecutor)"
_INHERITED = """
    save saveAll saveAndFlush saveAllAndFlush insert findById findByIdOrNull findAll findAllById
    findOne findBy getById getOne getReferenceById exists existsById count delete deleteById
    deleteAll deleteAllById deleteAllInBatch deleteAllByIdInBatch
"""

rules = Rules()
rules.package(f"{_DATA}.jpa.repository", "JpaRepository JpaSpecificationExecutor")
rules.package(f"{_DATA}.mongodb.repository", "MongoRepository ReactiveMongoRepository")
rules.package(
    f"{_DATA}.repository",
    "Repository CrudRepository ListCrudRepository PagingAndSortingRepository",
)


def _entity(repository: Term) -> Own | None:
    """The first type argument of its nearest base that is given a class."""
    lineage = repository.lineage if type(repository) is Own else []
    bases = [cls.at.type(base) for cls in lineage for base in cls.scope.facts.bases]
    stores = [b for b in bases if (b.base(_REPOSITORY) if type(b) is Own else b.fits(_REPOSITORY))]
    found = (class_of(each.types[0]) for each in (repository, *stores) if each.types)
    return next(filter(None, found), None)


@rules.subclass(_REPOSITORY)
def _declared(use: Use) -> Iterator[Claim]:
    """The queries that it declares have no bodies, so each is taken to use the entity itself."""
    if entity := _entity(use.subject):
        for method in (each for slot in use.subject.slots for each in slot.functions):
            if method.is_symbol:
                yield Link(method.header, entity.place, REFERENCE)


@rules.call(f"{_REPOSITORY}.({'|'.join(_INHERITED.split())})")
def _inherited(use: Use) -> Iterator[Claim]:
    if entity := _entity(use.call.receiver):
        yield Link(use.at, entity.place, REFERENCE)
