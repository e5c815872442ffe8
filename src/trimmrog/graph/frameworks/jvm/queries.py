"""What the methods give that a repository of Spring Data inherits."""

from __future__ import annotations

from trimmrog.graph.frameworks.rules import Rules

_BLOCKING = "JpaRepository MongoRepository CrudRepository ListCrudRepository"
_REPOSITORY = rf"org.springframework.data(.\w+)*.({_BLOCKING.replace(' ', '|')})"

rules = Rules()
rules.queries(_REPOSITORY, rows=_BLOCKING)
rules.queries(
    rf"{_REPOSITORY}.\w+",
    one="save saveAndFlush getById getOne getReferenceById findByIdOrNull",
    Optional="findById findOne",
    List="findAll findAllById saveAll saveAllAndFlush",
)
