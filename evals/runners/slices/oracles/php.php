<?php
// Prints where nikic/PHP-Parser puts each declaration of the files named on stdin.

declare(strict_types=1);

require 'PhpParser/autoload.php';

use PhpParser\{Error, Node, ParserFactory};
use PhpParser\Node\Stmt;

/** @return list<string> */
function names(Node $node): array
{
    $parts = match (true) {
        $node instanceof Stmt\ClassLike, $node instanceof Stmt\ClassMethod,
        $node instanceof Stmt\Function_, $node instanceof Stmt\EnumCase => [$node],
        $node instanceof Stmt\ClassConst, $node instanceof Stmt\Const_ => $node->consts,
        $node instanceof Stmt\Property => $node->props,
        default => [],
    };
    return array_map(fn (object $part): string => (string) $part->name, $parts);
}

/** @return Generator<array{string, int, int}> */
function declarations(mixed $node, string $scope): Generator
{
    // The members of a class with no name have no `Type.method` to ask for.
    if ($node instanceof Node && !$node instanceof Node\Expr) {
        foreach (names($node) as $name) {
            yield [$scope . $name, ($node->getDocComment() ?? $node)->getStartLine(), $node->getEndLine()];
        }
        $scope .= implode(array_map(fn (string $name): string => "$name.", names($node)));
        $node = array_map(fn (string $part): mixed => $node->$part, $node->getSubNodeNames());
    }
    foreach (is_array($node) ? $node : [] as $child) {
        yield from declarations($child, $scope);
    }
}

$parser = (new ParserFactory())->create(ParserFactory::PREFER_PHP7);
foreach (file('php://stdin', FILE_IGNORE_NEW_LINES) as $path) {
    try {
        $tree = $parser->parse(file_get_contents($path));
    } catch (Error) {
        continue;
    }
    echo json_encode([$path, iterator_to_array(declarations($tree, ''), false)]), "\n";
}
