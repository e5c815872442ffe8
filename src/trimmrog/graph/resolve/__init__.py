"""The shared resolver, which evaluates facts as a type checker would.

Start at `edges.py`. Each module imports only those below it in the layers of `pyproject.toml`;
where a question leads back up, as from a class to its bases' expressions, it asks the `Evaluator`.
"""
