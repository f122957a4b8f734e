package wekahnb.bridge;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * One of the Wekas in this JVM.
 *
 * <p>Their classes share names but are not the same types, so everything goes by reflection.
 */
public final class Edition {
  private final ClassLoader loader;
  private final boolean classic;
  private final Class<?> instances;
  private final Class<?> instance;

  private Edition(ClassLoader loader) throws ClassNotFoundException {
    this.loader = loader;
    instances = type("weka.core.Instances");
    instance = type("weka.core.Instance");
    classic = !instance.isInterface();
  }

  /** The Weka on the class path. */
  public static Edition modern() throws ClassNotFoundException {
    return new Edition(Edition.class.getClassLoader());
  }

  /** A Weka apart from the class path: the first group holds its jars, the others its packages. */
  public static Edition apart(String[][] jars) throws ClassNotFoundException, IOException {
    return new Edition(JarLoader.of(jars));
  }

  /** Lets packages find their settings. Weka itself stays offline, and loads none of them. */
  public void settleIn(String home) throws ReflectiveOperationException {
    Class<?> environment = type("weka.core.Environment");
    environment
        .getMethod("addVariable", String.class, String.class)
        .invoke(environment.getMethod("getSystemWide").invoke(null), "WEKA_HOME", home);
    // Set after Weka has read the home's own settings, which would overrule a system property.
    for (String name : List.of("m_offline", "m_packagesLoaded")) {
      Field setting = type("weka.core.WekaPackageManager").getDeclaredField(name);
      setting.setAccessible(true);
      setting.set(null, true);
    }
  }

  /** Whether this Weka has a class of that name. */
  public boolean has(String name) {
    return loader.getResource(name.replace('.', '/') + ".class") != null;
  }

  /** Loads the class, and says whether it is of that type and can be made. */
  public boolean isConcrete(String name, String typeName) throws ClassNotFoundException {
    Class<?> named = type(name);
    return type(typeName).isAssignableFrom(named) && !Modifier.isAbstract(named.getModifiers());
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
    // Libraries look for their own plugins through the thread's loader.
    Thread.currentThread().setContextClassLoader(loader);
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
      double[] predicted = (double[]) distribution.invoke(classifier, rowAt.invoke(table, row));
      if (predicted == null || predicted.length != classes) {
        throw new IllegalStateException("it must give one probability for each class");
      }
      System.arraycopy(predicted, 0, probabilities, row * classes, classes);
    }
    return probabilities;
  }

  /**
   * Runs an evaluator's search. The first array holds the attributes that it finds, in its order.
   * If it ranks them, the second holds their merits.
   */
  public double[][] select(Object evaluator, Object search, Object table)
      throws ReflectiveOperationException {
    if (type("weka.attributeSelection.AttributeTransformer").isInstance(evaluator)) {
      throw new IllegalArgumentException("it makes new attributes, and selects none");
    }
    Class<?> evaluation = type("weka.attributeSelection.ASEvaluation");
    evaluation.getMethod("buildEvaluator", instances).invoke(evaluator, table);
    Method run = search.getClass().getMethod("search", evaluation, instances);
    Object found = run.invoke(search, evaluator, table);
    if (!type("weka.attributeSelection.Ranker").isInstance(search)) {
      Method postProcess = evaluation.getMethod("postProcess", int[].class);
      int[] subset = (int[]) postProcess.invoke(evaluator, found);
      return new double[][] {Arrays.stream(subset).asDoubleStream().toArray()};
    }
    double[][] ranked = (double[][]) search.getClass().getMethod("rankedAttributes").invoke(search);
    return new double[][] {
      Arrays.stream(ranked).mapToDouble(pair -> pair[0]).toArray(),
      Arrays.stream(ranked).mapToDouble(pair -> pair[1]).toArray()
    };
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
