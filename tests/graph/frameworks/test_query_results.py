from graph_support import check


def test_django_s_queries_give_their_model(repo):
    source = """
        from django.db import models
        from django.shortcuts import get_object_or_404
        class Open(models.Manager): ...
        class Ticket(models.Model):
            def close(self): ...
            def delete(self): ...
        class Note(models.Model):
            objects = Open()  # -> Open
            def close(self): ...
        def use():
            Ticket.objects.get(pk=1).close()  # -> Ticket.close
            Note.objects.filter(a=1).first().close()  # -> Note.close
            get_object_or_404(Ticket, pk=1).close()  # -> Ticket.close
            found = Ticket.objects.filter(open=True).order_by("id")
            for ticket in found[:5]:
                ticket.close()  # -> Ticket.close
            get_object_or_404(found).close()  # -> Ticket.close
            made, _ = Note.objects.get_or_create(a=1)
            made.close()  # -> Note.close
            found.delete()
            Ticket.objects.get().watchers.first().close()
            ticket.note_set.first().close()  # -> Note.close
    """
    check(repo, {"m.py": source})


def test_sqlalchemy_s_queries_give_their_model(repo):
    source = """
        from sqlalchemy import select
        from sqlalchemy.orm import DeclarativeBase, Session
        class User(DeclarativeBase):
            def close(self): ...
        def use(session: Session):
            session.get(User, 1).close()  # -> User.close
            session.query(User).filter_by(a=1).one().close()  # -> User.close
            query = select(User).where(User.id == 1)
            for user in session.scalars(query).all():
                user.close()  # -> User.close
            session.execute(query).close()
            session.query(User.id).first().close()
    """
    check(repo, {"m.py": source})
