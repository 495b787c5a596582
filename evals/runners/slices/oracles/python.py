"""Prints where Python's own parser puts each declaration under a folder, a file to a line."""

import ast
import json
import sys
import warnings
from collections.abc import Iterator
from importlib.util import decode_source
from pathlib import Path

Declaration = tuple[str, int, int]


def assigned(node: ast.AST, lines: list[bytes]) -> list[str]:
    if isinstance(node, ast.Assign):
        targets = node.targets
    elif isinstance(node, ast.AnnAssign):
        targets = [node.target]
    else:
        return []
    parts = [part for it in targets for part in (it.elts if isinstance(it, (ast.Tuple, ast.List)) else [it])]
    names = [part for part in parts if isinstance(part, ast.Name) and part.id != "_"]
    # `id` is normalised, and a name is asked for as it is written.
    return [lines[it.lineno - 1][it.col_offset : it.end_col_offset].decode() for it in names]


def declarations(parent: ast.AST, lines: list[bytes], scope: str, in_function: bool) -> Iterator[Declaration]:
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            start = min(it.lineno for it in [node, *node.decorator_list])
            yield scope + node.name, start, node.end_lineno or start
            yield from declarations(node, lines, f"{scope}{node.name}.", not isinstance(node, ast.ClassDef))
        elif not isinstance(node, ast.expr):
            if isinstance(node, ast.stmt) and not in_function:
                for name in assigned(node, lines):
                    yield scope + name, node.lineno, node.end_lineno or node.lineno
            yield from declarations(node, lines, scope, in_function)


def main() -> None:
    warnings.simplefilter("ignore")
    root = Path(sys.argv[1])
    for path in sorted(root.rglob("*.py")):
        if "site-packages" in path.relative_to(root).parts:
            continue
        try:
            tree = ast.parse(path.read_bytes())
            lines = decode_source(path.read_bytes()).encode().split(b"\n")
        except (SyntaxError, ValueError):
            continue
        print(json.dumps([str(path), list(declarations(tree, lines, "", False))]))


if __name__ == "__main__":
    main()
