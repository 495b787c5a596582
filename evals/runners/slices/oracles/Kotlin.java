// Prints where the Kotlin compiler puts each declaration of the files named on stdin.

import com.intellij.openapi.util.Disposer;
import com.intellij.openapi.util.text.StringUtil;
import com.intellij.psi.*;
import java.io.*;
import java.nio.file.*;
import java.util.*;
import org.jetbrains.kotlin.cli.jvm.compiler.*;
import org.jetbrains.kotlin.config.CompilerConfiguration;
import org.jetbrains.kotlin.psi.*;

class Kotlin {
    static boolean isDeclaration(PsiElement node) {
        return node instanceof KtClassOrObject || node instanceof KtNamedFunction || node instanceof KtTypeAlias
            || node instanceof KtSecondaryConstructor
            || (node instanceof KtProperty property && !property.isLocal())
            || (node instanceof KtParameter parameter && parameter.hasValOrVar());
    }

    /** The compiler also gives a declaration the plain comments around it. */
    static boolean isFiller(PsiElement node) {
        return node instanceof PsiWhiteSpace || (node instanceof PsiComment && !node.getText().startsWith("/**"));
    }

    static int end(PsiElement node) {
        PsiElement last = node.getLastChild();
        while (last != null && (isFiller(last) || last.getTextLength() == 0 || last.textMatches(",") || last.textMatches(";"))) last = last.getPrevSibling();
        return last == null ? node.getTextRange().getEndOffset() : end(last);
    }

    static void visit(PsiElement node, String scope, String source, List<String> found) {
        // What is in a function has no `Type.method` to ask for.
        if (node instanceof KtBlockExpression || node instanceof KtObjectLiteralExpression) return;
        if (isDeclaration(node)) {
            String name = node instanceof KtSecondaryConstructor ? "constructor" : ((KtDeclaration) node).getName();
            if (name == null) return;
            PsiElement first = node.getFirstChild();
            while (isFiller(first)) first = first.getNextSibling();
            int start = StringUtil.offsetToLineNumber(source, first.getTextRange().getStartOffset()) + 1;
            found.add("[\"%s%s\",%d,%d]".formatted(scope, name, start, StringUtil.offsetToLineNumber(source, end(node)) + 1));
            scope += name + ".";
        }
        for (PsiElement child : node.getChildren()) visit(child, scope, source, found);
    }

    public static void main(String[] arguments) throws IOException {
        KotlinCoreEnvironment environment = KotlinCoreEnvironment.createForProduction(
            Disposer.newDisposable(), new CompilerConfiguration(), EnvironmentConfigFiles.JVM_CONFIG_FILES);
        KtPsiFactory parser = new KtPsiFactory(environment.getProject(), false);
        for (String path : new BufferedReader(new InputStreamReader(System.in)).lines().toList()) {
            String source = Files.readString(Path.of(path)).replace("\r\n", "\n");
            List<String> found = new ArrayList<>();
            visit(parser.createFile(source), "", source, found);
            System.out.printf("[\"%s\",%s]%n", path, found);
        }
        System.exit(0);
    }
}
