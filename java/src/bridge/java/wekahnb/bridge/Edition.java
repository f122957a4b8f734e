package wekahnb.bridge;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * One of the two Wekas in this JVM.
 *
 * <p>Their classes share names but are not the same types, so everything goes by reflection.
 */
public final class Edition {
  private final ClassLoader loader;
  private final boolean classic;
  private final Class<?> instances;
  private final Class<?> instance;

  private Edition(ClassLoader loader, boolean classic) throws ClassNotFoundException {
    this.loader = loader;
    this.classic = classic;
    instances = type("weka.core.Instances");
    instance = type("weka.core.Instance");
  }

  /** The Weka on the class path. */
  public static Edition modern() throws ClassNotFoundException {
    return new Edition(Edition.class.getClassLoader(), false);
  }

  /** Weka 3.6, in a loader that cannot see the class path. */
  public static Edition classic(String jar) throws ClassNotFoundException, IOException {
    URL[] path = {new File(jar).toURI().toURL()};
    return new Edition(new URLClassLoader(path, ClassLoader.getPlatformClassLoader()), true);
  }

  /** Whether this Weka has a class of that name. */
  public boolean has(String name) {
    return loader.getResource(name.replace('.', '/') + ".class") != null;
  }

  /** Whether the class is a classifier that can be made. */
  public boolean isClassifier(String name) throws ClassNotFoundException {
    Class<?> named = type(name);
    return type("weka.classifiers.Classifier").isAssignableFrom(named)
        && !Modifier.isAbstract(named.getModifiers());
  }

  /** A table from values given row after row. A size of 0 means numeric; the class is last. */
  public Object table(double[] values, int[] sizes, double[] weights)
      throws ReflectiveOperationException {
    Class<?> list = classic ? type("weka.core.FastVector") : ArrayList.class;
    Class<?> attribute = type("weka.core.Attribute");
    Constructor<?> nominal = attribute.getConstructor(String.class, classic ? list : List.class);
    List<Object> attributes = new ArrayList<>();
    for (int i = 0; i < sizes.length; i++) {
      attributes.add(
          sizes[i] == 0
              ? attribute.getConstructor(String.class).newInstance("a" + i)
              : nominal.newInstance("a" + i, ownList(numberedLabels(sizes[i]))));
    }
    Object table =
        instances
            .getConstructor(String.class, list, int.class)
            .newInstance("table", ownList(attributes), weights.length);
    instances.getMethod("setClassIndex", int.class).invoke(table, sizes.length - 1);
    Constructor<?> newRow =
        (classic ? instance : type("weka.core.DenseInstance"))
            .getConstructor(double.class, double[].class);
    Method add = instances.getMethod("add", instance);
    for (int row = 0; row < weights.length; row++) {
      double[] cells = Arrays.copyOfRange(values, row * sizes.length, (row + 1) * sizes.length);
      add.invoke(table, newRow.newInstance(weights[row], cells));
    }
    return table;
  }

  /** A new classifier or evaluator with these options, all of which it must know. */
  public Object make(String name, String[] options) throws ReflectiveOperationException {
    Object made = type(name).getConstructor().newInstance();
    Class<?> handler = type("weka.core.OptionHandler");
    String[] unread = options.clone();
    if (unread.length > 0 && handler.isInstance(made)) {
      handler.getMethod("setOptions", String[].class).invoke(made, (Object) unread);
    }
    type("weka.core.Utils")
        .getMethod("checkForRemainingOptions", String[].class)
        .invoke(null, (Object) unread);
    return made;
  }

  /** Trains a classifier. */
  public void fit(Object classifier, Object table) throws ReflectiveOperationException {
    classifier.getClass().getMethod("buildClassifier", instances).invoke(classifier, table);
  }

  /** Each row's class probabilities, one row after another. */
  public double[] predict(Object classifier, Object table) throws ReflectiveOperationException {
    Method distribution = classifier.getClass().getMethod("distributionForInstance", instance);
    Method rowAt = instances.getMethod("instance", int.class);
    int rows = (Integer) instances.getMethod("numInstances").invoke(table);
    int classes = (Integer) instances.getMethod("numClasses").invoke(table);
    double[] probabilities = new double[rows * classes];
    for (int row = 0; row < rows; row++) {
      Object predicted = distribution.invoke(classifier, rowAt.invoke(table, row));
      System.arraycopy(predicted, 0, probabilities, row * classes, classes);
    }
    return probabilities;
  }

  /** Pairs of attribute and merit, best first, from Weka's Ranker over the named evaluator. */
  public double[][] rank(String evaluatorName, Object table) throws ReflectiveOperationException {
    Class<?> evaluation = type("weka.attributeSelection.ASEvaluation");
    Object evaluator = make(evaluatorName, new String[0]);
    evaluation.getMethod("buildEvaluator", instances).invoke(evaluator, table);
    Object ranker = make("weka.attributeSelection.Ranker", new String[0]);
    ranker.getClass().getMethod("search", evaluation, instances).invoke(ranker, evaluator, table);
    return (double[][]) ranker.getClass().getMethod("rankedAttributes").invoke(ranker);
  }

  static List<String> numberedLabels(int size) {
    List<String> labels = new ArrayList<>(size);
    for (int i = 0; i < size; i++) {
      labels.add(Integer.toString(i));
    }
    return labels;
  }

  private Object ownList(List<?> items) throws ReflectiveOperationException {
    if (!classic) {
      return items;
    }
    Object vector = type("weka.core.FastVector").getConstructor().newInstance();
    Method add = vector.getClass().getMethod("addElement", Object.class);
    for (Object item : items) {
      add.invoke(vector, item);
    }
    return vector;
  }

  private Class<?> type(String name) throws ClassNotFoundException {
    return Class.forName(name, true, loader);
  }
}
