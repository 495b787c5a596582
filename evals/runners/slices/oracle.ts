// Prints where the TypeScript compiler puts each declaration under a folder, a file to a line.

import ts from "typescript";

type Declaration = [name: string, start: number, end: number];

const isCode = (value?: ts.Node): boolean =>
  !!value && (ts.isArrowFunction(value) || ts.isFunctionExpression(value) || ts.isClassExpression(value));

/** The node whose lines are the slice, if `node` is a declaration that is looked up by name. */
function declared(node: ts.Node, inFunction: boolean): ts.Node | undefined {
  if (ts.isVariableDeclaration(node)) {
    const statement = node.parent.parent;
    const isImport = /^(require|import)\(/.test(node.initializer?.getText() ?? "");
    const isNamed = (!inFunction || isCode(node.initializer)) && !isImport;
    return ts.isVariableStatement(statement) && isNamed ? statement : undefined;
  }
  const isMember = ts.isClassElement(node) || ts.isTypeElement(node);
  if (isMember) return ts.isClassDeclaration(node.parent) || ts.isInterfaceDeclaration(node.parent) ? node : undefined;
  const kinds = [
    ts.isFunctionDeclaration,
    ts.isClassDeclaration,
    ts.isInterfaceDeclaration,
    ts.isTypeAliasDeclaration,
    ts.isEnumDeclaration,
  ];
  return kinds.some((is) => is(node)) ? node : undefined;
}

/** What is declared inside a test is asked for under the test's title. */
function testTitle(node: ts.Node): string {
  if (!ts.isCallExpression(node) || !/^(describe|it|test)[.(]/.test(node.getText())) return "";
  const [title, ...rest] = node.arguments;
  return title && ts.isStringLiteral(title) && isCode(rest[rest.length - 1]) ? title.getText().slice(1, -1) : "";
}

function declarations(file: ts.SourceFile): Declaration[] {
  const found: Declaration[] = [];
  const line = (position: number): number => file.getLineAndCharacterOfPosition(position).line + 1;
  const visit = (node: ts.Node, scope: string, inFunction: boolean): void => {
    const whole = declared(node, inFunction);
    const id = (node as ts.NamedDeclaration).name;
    const isPlain = id && (ts.isIdentifier(id) || ts.isPrivateIdentifier(id) || ts.isStringLiteral(id));
    const name = ts.isConstructorDeclaration(node) ? "constructor" : isPlain ? id.text : "";
    if (whole && name && name !== "_") {
      found.push([scope + name, line(whole.getStart(file, true)), line(whole.end)]);
    }
    const owner = whole || ts.isModuleDeclaration(node) ? name : testTitle(node);
    const inner = owner ? `${scope}${owner}.` : scope;
    ts.forEachChild(node, (child) => visit(child, inner, inFunction || ts.isFunctionLike(node)));
  };
  visit(file, "", false);
  return found;
}

for (const path of ts.sys.readDirectory(ts.sys.args[0], [".ts", ".tsx", ".js", ".jsx"])) {
  const file = ts.createSourceFile(path, ts.sys.readFile(path) ?? "", ts.ScriptTarget.Latest, true);
  ts.sys.write(JSON.stringify([path, declarations(file)]) + "\n");
}
