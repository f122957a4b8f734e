"""Java classes of a researcher's own, compiled for the tests, and packages made of them."""

import zipfile

from weka_hnb.weka import jars, jvm

# Naive Bayes, with its first class's odds multiplied by what a library says.
TILTED = """
package org.lab;
import weka.core.*;
public class NAME extends weka.classifiers.bayes.NaiveBayes {
  public double[] distributionForInstance(Instance row) throws Exception {
    double[] p = super.distributionForInstance(row);
    p[0] *= org.lib.Tilt.factor();
    Utils.normalize(p);
    return p;
  }
}"""
TILT = "package org.lib; public class Tilt { public static double factor() { return FACTOR; } }"
LAST_IS_BEST = """
package org.lab;
import weka.attributeSelection.*;
public class LastIsBest extends ASEvaluation implements AttributeEvaluator {
  public void buildEvaluator(weka.core.Instances data) {}
  public double evaluateAttribute(int place) { return place; }
}"""
DROP_FIRST = """
package org.lab;
public class DropFirst extends weka.filters.unsupervised.attribute.Remove {
  public DropFirst() { setAttributeIndices("1"); }
  public void setOptions(String[] options) {}
}"""


def compiled(folder, weka=None, **sources):
    """``folder``, with the classes of these sources. The compiler runs in our JVM, for speed."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in sources.items():
        (folder / f"{name}.java").write_text(text.replace("NAME", name))
    files = [folder / f"{name}.java" for name in sources]
    arguments = ["-nowarn", "-proc:none", "-cp", weka or jars.weka_jars()[0], "-d", folder, *files]
    javac = jvm.java_class("javax.tools.ToolProvider").getSystemJavaCompiler()
    assert javac.run(None, None, None, *map(str, arguments)) == 0
    return folder


def tilted(folder, name="MyNB", factor=2, **more):
    return compiled(folder, **{name: TILTED}, Tilt=TILT.replace("FACTOR", str(factor)), **more)


def jar_of(path, folder, pattern="**/*.class", manifest=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", f"Manifest-Version: 1.0\n{manifest}\n")
        for file in sorted(folder.glob(pattern)):
            jar.write(file, file.relative_to(folder))
    return path


def describe(home, name, depends=""):
    folder = home / "packages" / name
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "Description.props").write_text(
        f"PackageName={name}\nVersion=1.2.3\nDepends=weka (>=3.7.1){depends}\n"
    )
    return folder


def install(home, name, classes, depends=""):
    """A package with org.lab in its own jar, and org.lib among its libraries."""
    folder = describe(home, name, depends)
    jar_of(folder / f"{name}.jar", classes, "org/lab/*.class")
    jar_of(folder / "lib" / "tilt.jar", classes, "org/lib/*.class")
    return folder
