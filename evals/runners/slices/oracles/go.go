// Prints where Go's own parser puts each declaration of the files named on stdin.
package main

import (
	"bufio"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
)

type listing struct {
	files *token.FileSet
	found [][]any
}

func (l *listing) add(scope string, name *ast.Ident, doc *ast.CommentGroup, node ast.Node) {
	start := node.Pos()
	if doc != nil {
		start = doc.Pos()
	}
	line := func(at token.Pos) int { return l.files.PositionFor(at, false).Line }
	if name.Name != "_" {
		l.found = append(l.found, []any{scope + name.Name, line(start), line(node.End())})
	}
}

func (l *listing) function(it *ast.FuncDecl) {
	scope := ""
	if it.Recv != nil && len(it.Recv.List) > 0 {
		ast.Inspect(it.Recv.List[0].Type, func(node ast.Node) bool {
			if name, ok := node.(*ast.Ident); ok && scope == "" {
				scope = name.Name + "."
			}
			return true
		})
	}
	l.add(scope, it.Name, it.Doc, it)
}

func (l *listing) members(owner *ast.TypeSpec) {
	fields := &ast.FieldList{}
	switch body := owner.Type.(type) {
	case *ast.StructType:
		fields = body.Fields
	case *ast.InterfaceType:
		fields = body.Methods
	}
	for _, field := range fields.List {
		for _, name := range field.Names {
			l.add(owner.Name.Name+".", name, field.Doc, field)
		}
	}
}

func (l *listing) group(group *ast.GenDecl) {
	for _, spec := range group.Specs {
		add := func(name *ast.Ident, doc *ast.CommentGroup) {
			if group.Lparen.IsValid() {
				l.add("", name, doc, spec)
			} else {
				l.add("", name, group.Doc, group)
			}
		}
		switch it := spec.(type) {
		case *ast.TypeSpec:
			add(it.Name, it.Doc)
			l.members(it)
		case *ast.ValueSpec:
			for _, name := range it.Names {
				add(name, it.Doc)
			}
		}
	}
}

func main() {
	for paths := bufio.NewScanner(os.Stdin); paths.Scan(); {
		l := listing{token.NewFileSet(), [][]any{}}
		file, err := parser.ParseFile(l.files, paths.Text(), nil, parser.ParseComments)
		if err != nil {
			continue
		}
		for _, declaration := range file.Decls {
			switch it := declaration.(type) {
			case *ast.FuncDecl:
				l.function(it)
			case *ast.GenDecl:
				l.group(it)
			}
		}
		if json.NewEncoder(os.Stdout).Encode([]any{paths.Text(), l.found}) != nil {
			os.Exit(1)
		}
	}
}
