package wekahnb.model;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import weka.core.Attribute;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.WekaException;
import wekahnb.tree.Tree;
import wekahnb.worker.WorkerPool;

/** From Weka's rows to a model, or to the attributes' merits, by way of a Python worker. */
public final class Training {
  private final Model model;
  private final double seconds;

  private Training(Model model, double seconds) {
    this.model = model;
    this.seconds = seconds;
  }

  /**
   * Trains on the numbers and labels as they are. The learner's reply says how it encodes them.
   *
   * @param learner a learner as a study names it, such as {@code hnb:smoothing=weka}
   * @param options the {@code decimals} of the model's text, and perhaps the {@code folder} of the
   *     learner's module and how to score what is {@code unknown}
   */
  public static Training of(String learner, Tree options, Instances data)
      throws WekaException, InterruptedException {
    double start = threadSeconds();
    Tree reply = WorkerPool.fit(request(data).with("learner", learner).with("options", options));
    Model model = Model.of(Column.nominal(data.classAttribute()), reply.tree("model"));
    return new Training(model, threadSeconds() - start + reply.doubles("seconds")[0]);
  }

  /** The merit of each attribute, by its index. The class has none, and gets 0. */
  public static double[] merits(String method, int searched, Instances data)
      throws WekaException, InterruptedException {
    Tree request = request(data).with("method", method).with("searched", new int[] {searched});
    Tree reply = WorkerPool.fit(request);
    double[] merits = new double[data.numAttributes()];
    int[] indices = reply.ints("indices");
    for (int i = 0; i < indices.length; i++) {
      merits[indices[i]] = reply.doubles("merits")[i];
    }
    return merits;
  }

  public Model model() {
    return model;
  }

  /** The CPU time of training, in Java and Python together. */
  public double seconds() {
    return seconds;
  }

  private static double threadSeconds() {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    return threads.isCurrentThreadCpuTimeSupported() ? threads.getCurrentThreadCpuTime() / 1e9 : 0;
  }

  /** The rows that have a class, column by column. The class comes last. */
  private static Tree request(Instances data) throws InterruptedException {
    Instance[] rows = data.stream().filter(row -> !row.classIsMissing()).toArray(Instance[]::new);
    List<Tree> columns = new ArrayList<>();
    List<Column> labelled = new ArrayList<>();
    List<Attribute> measured = new ArrayList<>();
    List<int[]> codes = new ArrayList<>();
    List<double[]> numbers = new ArrayList<>();
    List<Attribute> attributes = Collections.list(data.enumerateAttributes());
    attributes.add(data.classAttribute());
    for (Attribute attribute : attributes) {
      if (attribute.isNumeric()) {
        double[] values = new double[rows.length];
        measured.add(attribute);
        numbers.add(values);
        String kind = attribute.isDate() ? "date" : "numeric";
        columns.add(Column.named(attribute).with("kind", kind).with("values", values));
      } else if (attribute.numValues() > 0) {
        int[] values = new int[rows.length];
        Column column = Column.nominal(attribute);
        labelled.add(column);
        codes.add(values);
        columns.add(column.saved().with("kind", "nominal").with("values", values));
      }
    }
    for (int r = 0; r < rows.length; r++) {
      if (Thread.interrupted()) {
        throw new InterruptedException(WorkerPool.STOPPED);
      }
      for (int i = 0; i < measured.size(); i++) {
        numbers.get(i)[r] = rows[r].value(measured.get(i).index());
      }
      for (int i = 0; i < labelled.size(); i++) {
        codes.get(i)[r] = labelled.get(i).code(rows[r]);
      }
    }
    double[] weights = Arrays.stream(rows).mapToDouble(Instance::weight).toArray();
    return new Tree().with("columns", columns).with("weights", weights);
  }
}
