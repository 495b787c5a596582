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

// These are loaded only for a component, so their types are not installed for the type check.
declare function require(name: "@vue/compiler-sfc"): {
  parse(source: string): { descriptor: Record<"script" | "scriptSetup", { loc: Record<"start" | "end", { offset: number }> } | null> };
};
declare function require(name: "svelte/compiler"): {
  parse(source: string): Record<"module" | "instance", { content: Record<"start" | "end", number> } | undefined>;
};

/** Where a component's own compiler finds its scripts. */
function scripts(path: string, source: string): [start: number, end: number][] {
  if (path.endsWith(".vue")) {
    const { script, scriptSetup } = require("@vue/compiler-sfc").parse(source).descriptor;
    return [script, scriptSetup].flatMap((it) => (it ? [[it.loc.start.offset, it.loc.end.offset]] : []));
  }
  if (!path.endsWith(".svelte")) return [[0, source.length]];
  const { module, instance } = require("svelte/compiler").parse(source);
  return [module, instance].flatMap((it) => (it ? [[it.content.start, it.content.end]] : []));
}

const [folder, ...extensions] = ts.sys.args;
for (const path of ts.sys.readDirectory(folder, extensions)) {
  const source = ts.sys.readFile(path) ?? "";
  const found = scripts(path, source).flatMap(([start, end]) => {
    const code = source.slice(0, start).replace(/[^\n]/g, "") + source.slice(start, end);
    return declarations(ts.createSourceFile(path, code, ts.ScriptTarget.Latest, true));
  });
  ts.sys.write(JSON.stringify([path, found]) + "\n");
}
