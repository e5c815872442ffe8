"""What the queries of JavaScript's ORMs give, where a model is a class of the project."""

from __future__ import annotations

from trimmrog.graph.frameworks.rules import Rules

rules = Rules()
rules.queries(
    "typeorm.*",
    one="findOne findOneBy findOneOrFail findOneByOrFail create preload getOne getOneOrFail",
    rows="""find findBy getMany getRepository createQueryBuilder where andWhere orWhere orderBy
    leftJoinAndSelect innerJoinAndSelect leftJoin innerJoin take skip limit offset Repository""",
)
rules.queries(
    "(sequelize|sequelize-typescript|@sequelize/core).*",
    one="findOne findByPk create build",
    pair="findOrCreate findOrBuild upsert",
    rows="findAll bulkCreate scope unscoped",
)
