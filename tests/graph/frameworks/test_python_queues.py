from framework_support import check_requests, entries
from graph_support import graph_of

QUEUES = """
    import dramatiq, other
    from huey import RedisHuey, crontab
    from huey.contrib.djhuey import db_task
    huey = RedisHuey()
    @huey.task()
    def resize(): ...
    @huey.periodic_task(crontab(minute="5"))
    def sweep(): ...
    @db_task(name="named")
    def store(): ...
    @dramatiq.actor
    def mail(): ...
    @other.task()
    def nothing(): ...
    def start():
        mail.send()  # => jobs.mail
        resize.schedule(delay=5)  # => jobs.resize
    """


def test_huey_and_dramatiq_have_jobs(repo):
    assert entries(repo, {"jobs.py": QUEUES}) == {
        "job jobs.resize -> resize",
        "job jobs.sweep -> sweep",
        "job named -> store",
        "job jobs.mail -> mail",
    }
    check_requests(repo, {"jobs.py": QUEUES})
    with graph_of(repo, {"jobs.py": QUEUES}) as graph:
        assert {each.note for _, each in graph.all_entries()} == {"", "crontab(minute=5)"}


def test_a_decorator_that_returns_a_task_makes_jobs(repo):
    base = """
        from huey.contrib.djhuey import HUEY as huey
        def task(retries=5):
            def deco(fn):
                def inner(): return fn()
                return huey.task(retries=retries)(inner)
            return deco
        def logged(fn):
            huey.task()(print)
            return fn
        """
    jobs = """
        from base import logged, task
        @task()
        def resize(): ...
        @logged
        def plain(): ...
        def other(): task()
        """
    assert entries(repo, {"base.py": base, "jobs.py": jobs}) == {"job jobs.resize -> resize"}
