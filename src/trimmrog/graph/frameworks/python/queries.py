"""What the queries of Python's ORMs give."""

from __future__ import annotations

from trimmrog.graph.frameworks.rules import Rules

rules = Rules()
rules.queries(
    "django.(db|contrib|shortcuts).*",
    one="get aget first afirst last alast create acreate earliest latest get_object_or_404",
    pair="get_or_create aget_or_create update_or_create aupdate_or_create",
    rows="""all filter exclude order_by reverse distinct annotate alias select_related using
    prefetch_related select_for_update only defer none union iterator bulk_create
    get_list_or_404""",
)
rules.queries(
    "(sqlalchemy|sqlmodel|flask_sqlalchemy).*",
    one="""get get_one first one one_or_none scalar scalar_one scalar_one_or_none get_or_404
    first_or_404 one_or_404""",
    rows="""query select where filter filter_by order_by group_by limit offset join outerjoin
    options distinct unique all scalars exec execute with_for_update""",
)
