"""The child process of `graphviz.run_dot`: a JSON list of DOT texts in, their layouts out."""

import json
import sys


def main() -> None:
    import pygraphviz

    layouts = []
    for text in json.load(sys.stdin):
        # A graph is drawn once and dropped: using it again after a JSON drawing segfaults.
        graph = pygraphviz.AGraph(string=text)
        try:
            layouts.append(json.loads(graph.draw(format="json0", prog="dot")))
        except (OSError, ValueError, RuntimeError):
            layouts.append(None)
    json.dump(layouts, sys.stdout)


if __name__ == "__main__":
    main()
