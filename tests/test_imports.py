from graphlib import TopologicalSorter

import grimp


def test_no_module_is_in_an_import_circle():
    """import-linter holds the layers, but sees no circle among the modules of one folder."""
    graph = grimp.build_graph("trimmrog", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    order = list(TopologicalSorter(imports).static_order())  # Raises an error that names a circle.
    assert order.index("trimmrog.graph.model") < order.index("trimmrog.cli.callers")
