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

  /**
   * A table from values given column after column, with the class last.
   *
   * <p>Each column takes as many of the labels as its size says; a size of 0 means numeric.
   */
  public Object table(
      String[] names, int[] sizes, String[] labels, double[] values, double[] weights)
      throws ReflectiveOperationException {
    Class<?> list = classic ? type("weka.core.FastVector") : ArrayList.class;
    Class<?> attribute = type("weka.core.Attribute");
    Constructor<?> numeric = attribute.getConstructor(String.class);
    Constructor<?> nominal = attribute.getConstructor(String.class, classic ? list : List.class);
    List<Object> attributes = new ArrayList<>();
    int taken = 0;
    for (int i = 0; i < sizes.length; i++) {
      List<String> own = Arrays.asList(labels).subList(taken, taken + sizes[i]);
      taken += sizes[i];
      attributes.add(
          own.isEmpty()
              ? numeric.newInstance(names[i])
              : nominal.newInstance(names[i], ownList(own)));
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
      double[] cells = new double[sizes.length];
      for (int i = 0; i < cells.length; i++) {
        cells[i] = values[i * weights.length + row];
      }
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
