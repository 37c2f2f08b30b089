"""No module imports itself by way of others, not even inside a function or for a type."""

from graphlib import TopologicalSorter

import grimp


def test_no_circle_of_imports():
    graph = grimp.build_graph("pipeline", "flows", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) - {module} for module in graph.modules}
    assert "pipeline.games.rules.solution" in imports["pipeline.games.registry"], "late imports are not seen"
    TopologicalSorter(imports).prepare()  # Its CycleError names the modules.
