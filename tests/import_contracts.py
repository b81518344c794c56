"""A contract for `lint-imports`, named in pyproject.toml."""

from importlinter import Contract, ContractCheck, output


class AcyclicPackages(Contract):
    """No circle passes through an `__init__.py`. `acyclic_siblings` compares only a package's children."""

    def check(self, graph, verbose):
        circles = []
        for package in sorted(filter(graph.find_children, filter(is_ours, graph.modules))):
            for imported in sorted(graph.find_modules_directly_imported_by(package)):
                if way_back := graph.find_shortest_chain(imported, package):
                    circles.append((package, *way_back))
        return ContractCheck(kept=not circles, metadata={"circles": circles})

    def render_broken_contract(self, check):
        for circle in check.metadata["circles"]:
            output.print_error(" -> ".join(circle), bold=False)


def is_ours(module):
    return module.partition(".")[0] == "medreview"
