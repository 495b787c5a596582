// Prints where javac puts each declaration of the files named on stdin.

import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.io.*;
import java.util.*;
import javax.tools.*;

class Java extends TreePathScanner<Void, String> {
    final List<String> found = new ArrayList<>();
    final Trees trees;
    final String source;

    Java(Trees trees, String source) {
        this.trees = trees;
        this.source = source;
    }

    String add(String scope, CharSequence name, Tree node) {
        CompilationUnitTree unit = getCurrentPath().getCompilationUnit();
        long start = trees.getSourcePositions().getStartPosition(unit, node);
        long end = trees.getSourcePositions().getEndPosition(unit, node);
        // javac says that there is a doc comment, but not where it starts.
        if (trees.getDocComment(getCurrentPath()) != null) start = source.lastIndexOf("/**", (int) start);
        LineMap lines = unit.getLineMap();
        if (end > 0) found.add("[\"%s%s\",%d,%d]".formatted(scope, name, lines.getLineNumber(start), lines.getLineNumber(end - 1)));
        return scope + name + ".";
    }

    /** The members of a class with no name have no `Type.method` to ask for. */
    @Override
    public Void visitClass(ClassTree node, String scope) {
        return node.getSimpleName().isEmpty() ? null : super.visitClass(node, add(scope, node.getSimpleName(), node));
    }

    @Override
    public Void visitMethod(MethodTree node, String scope) {
        ClassTree owner = (ClassTree) getCurrentPath().getParentPath().getLeaf();
        boolean isConstructor = node.getName().contentEquals("<init>");
        return super.visitMethod(node, add(scope, isConstructor ? owner.getSimpleName() : node.getName(), node));
    }

    @Override
    public Void visitVariable(VariableTree node, String scope) {
        if (getCurrentPath().getParentPath().getLeaf() instanceof ClassTree) add(scope, node.getName(), node);
        return null;
    }

    public static void main(String[] arguments) throws IOException {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        StandardJavaFileManager files = compiler.getStandardFileManager(null, null, null);
        List<String> paths = new BufferedReader(new InputStreamReader(System.in)).lines().toList();
        JavacTask task = (JavacTask) compiler.getTask(null, files, null, null, null, files.getJavaFileObjectsFromStrings(paths));
        for (CompilationUnitTree unit : task.parse()) {
            Java listing = new Java(Trees.instance(task), unit.getSourceFile().getCharContent(true).toString());
            listing.scan(unit, "");
            System.out.printf("[\"%s\",%s]%n", unit.getSourceFile().getName(), listing.found);
        }
    }
}
