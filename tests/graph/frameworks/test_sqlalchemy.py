from framework_support import models


def test_declarative_classes_and_tables_are_models(repo):
    source = """
        from typing import ClassVar
        import sqlalchemy as sa
        from sqlalchemy.orm import DeclarativeBase, Mapped
        from sqlalchemy.orm import declared_attr, mapped_column, relationship
        class Base(DeclarativeBase):
            id: Mapped[int] = mapped_column(primary_key=True)
        class Owned:
            @declared_attr
            def owner_id(cls): return sa.Column(sa.ForeignKey("users.id"))
        class Dated(Base):
            __abstract__ = True
            made = sa.Column("made_at", sa.DateTime)
        class User(Base):
            __tablename__ = "users"
            name: Mapped[str]
            count: ClassVar[int]
            orders: Mapped[list["Order"]] = relationship()
            @property
            def key(self): return self.id
            def __init__(self): self.cache: dict = {}
        class Order(Owned, Dated):
            __tablename__ = "orders"
            parent_id = sa.Column(sa.Integer, sa.ForeignKey(User.id))
        tags = sa.Table("tags", Base.metadata, sa.Column("order_id", sa.ForeignKey("orders.id")))
        """
    assert models(repo, {"models.py": source, "migrations/one.py": source}) == {
        "User users (id, name) -> Order",
        "Order orders (id, made_at, owner_id, parent_id) -> User",
        "tags tags (order_id) -> Order",
    }


def test_bases_may_come_from_flask_or_a_decorator(repo):
    source = """
        from flask_sqlalchemy import SQLAlchemy
        from sqlalchemy.orm import as_declarative
        db = SQLAlchemy()
        Column = db.Column
        def key(table): return Column(db.ForeignKey(f"{table}.id"))
        class OrderLine(db.Model):
            note_id = key("note")
        @as_declarative()
        class Base: ...
        class Note(Base):
            text = Column(db.Text)
        """
    assert models(repo, {"models.py": source}) == {
        "OrderLine order_line (note_id) -> Note",
        "Note (text)",
    }


def test_only_a_table_of_sqlmodel_is_a_model(repo):
    source = """
        from sqlmodel import Field, Relationship, SQLModel
        class Named(SQLModel):
            name: str = "x"
        class Team(Named, table=True):
            heroes: list["Hero"] = Relationship()
        class Hero(Named, table=True):
            team_id: int | None = Field(default=None, foreign_key="team.id")
        class HeroOut(Hero): ...
        """
    found = models(repo, {"models.py": source})
    assert found == {"Team team (name) -> Hero", "Hero hero (name, team_id) -> Team"}


def test_namesakes_are_nothing(repo):
    source = """
        import sqlalchemy
        from rich.table import Column, Table
        class Order(Table):
            __tablename__ = "orders"
            id = Column("id")
        shown = Table("orders", Column("id"))
        """
    assert not models(repo, {"models.py": source})
