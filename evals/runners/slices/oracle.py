"""Prints where Python's own parser puts each declaration under a folder, a file to a line."""

import ast
import json
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

Declaration = tuple[str, int, int]


def assigned(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Assign):
        targets = node.targets
    elif isinstance(node, ast.AnnAssign):
        targets = [node.target]
    else:
        return []
    parts = [part for it in targets for part in (it.elts if isinstance(it, (ast.Tuple, ast.List)) else [it])]
    return [part.id for part in parts if isinstance(part, ast.Name) and part.id != "_"]


def declarations(parent: ast.AST, scope: str, in_function: bool) -> Iterator[Declaration]:
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            start = min(it.lineno for it in [node, *node.decorator_list])
            yield scope + node.name, start, node.end_lineno or start
            yield from declarations(node, f"{scope}{node.name}.", not isinstance(node, ast.ClassDef))
        elif not isinstance(node, ast.expr):
            if isinstance(node, ast.stmt) and not in_function:
                for name in assigned(node):
                    yield scope + name, node.lineno, node.end_lineno or node.lineno
            yield from declarations(node, scope, in_function)


def main() -> None:
    warnings.simplefilter("ignore")
    root = Path(sys.argv[1])
    for path in sorted(root.rglob("*.py")):
        if "site-packages" in path.relative_to(root).parts:
            continue
        try:
            tree = ast.parse(path.read_bytes())
        except (SyntaxError, ValueError):
            continue
        print(json.dumps([str(path), list(declarations(tree, "", False))]))


if __name__ == "__main__":
    main()
