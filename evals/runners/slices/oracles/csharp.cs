// Prints where Roslyn puts each declaration of the files named on stdin.

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text.Json;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

static IEnumerable<string> Names(SyntaxNode node) => node switch
{
    BaseTypeDeclarationSyntax it => [it.Identifier.Text],
    DelegateDeclarationSyntax it => [it.Identifier.Text],
    MethodDeclarationSyntax it => [it.Identifier.Text],
    ConstructorDeclarationSyntax it => [it.Identifier.Text],
    DestructorDeclarationSyntax it => ["~" + it.Identifier.Text],
    LocalFunctionStatementSyntax it => [it.Identifier.Text],
    PropertyDeclarationSyntax it => [it.Identifier.Text],
    EventDeclarationSyntax it => [it.Identifier.Text],
    EnumMemberDeclarationSyntax it => [it.Identifier.Text],
    OperatorDeclarationSyntax it => ["operator" + it.OperatorToken.Text],
    IndexerDeclarationSyntax => ["this"],
    BaseFieldDeclarationSyntax it => it.Declaration.Variables.Select(variable => variable.Identifier.Text),
    _ => [],
};

static bool IsDoc(SyntaxTrivia trivia) => trivia.GetStructure() is DocumentationCommentTriviaSyntax;

while (Console.ReadLine() is string path)
{
    SyntaxTree tree = CSharpSyntaxTree.ParseText(File.ReadAllText(path), new CSharpParseOptions(LanguageVersion.Preview));
    int Line(int position) => tree.GetText().Lines.GetLinePosition(position).Line + 1;
    var found =
        from node in tree.GetRoot().DescendantNodes()
        from name in Names(node)
        let scope = node.Ancestors().Reverse().SelectMany(Names)
        let start = node.GetLeadingTrivia().Where(IsDoc).Select(doc => doc.FullSpan.Start).Append(node.SpanStart).First()
        select new object[] { string.Join(".", scope.Append(name)), Line(start), Line(node.Span.End) };
    Console.WriteLine(JsonSerializer.Serialize(new object[] { path, found }));
}
