// Prints where SwiftSyntax puts each declaration of the files named on stdin.

import Foundation
import SwiftParser
import SwiftSyntax

func names(_ node: Syntax) -> [String] {
    switch node.as(SyntaxEnum.self) {
    case .initializerDecl: ["init"]
    case .deinitializerDecl: ["deinit"]
    case .subscriptDecl: ["subscript"]
    case .enumCaseDecl(let it): it.elements.map(\.name.text)
    case .variableDecl(let it): it.bindings.compactMap { $0.pattern.as(IdentifierPatternSyntax.self)?.identifier.text }
    default: [node.asProtocol(NamedDeclSyntax.self)?.name.text].compactMap { $0 }
    }
}

func start(_ node: Syntax) -> AbsolutePosition {
    var position = node.position
    for piece in node.leadingTrivia {
        switch piece {
        case .docLineComment, .docBlockComment: return position
        default: position += piece.sourceLength
        }
    }
    return position
}

func declarations(_ node: Syntax, _ scope: String, _ lines: SourceLocationConverter) -> [[Any]] {
    // What is in a function has no `Type.method` to ask for.
    if node.is(CodeBlockSyntax.self) || node.is(ExprSyntax.self) || node.is(AccessorBlockSyntax.self) { return [] }
    let own = names(node).map { $0.replacingOccurrences(of: "`", with: "") }.filter { $0 != "_" }
    let span = [start(node), node.endPositionBeforeTrailingTrivia].map { lines.location(for: $0).line }
    let extended = node.as(ExtensionDeclSyntax.self)?.extendedType.trimmedDescription.prefix { $0 != "<" }
    let inner = (own.first ?? extended.map(String.init)).map { "\(scope)\($0)." } ?? scope
    let children = node.children(viewMode: .sourceAccurate).flatMap { declarations($0, inner, lines) }
    return own.map { [scope + $0, span[0], span[1]] } + children
}

while let path = readLine() {
    let tree = Parser.parse(source: try String(contentsOfFile: path, encoding: .utf8))
    if tree.hasError { continue }
    let found = declarations(Syntax(tree), "", SourceLocationConverter(fileName: path, tree: tree))
    print(String(decoding: try JSONSerialization.data(withJSONObject: [path, found]), as: UTF8.self))
}
