package wekahnb.model;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import weka.core.Instance;
import weka.core.Instances;
import wekahnb.tree.Tree;
import wekahnb.worker.WorkerPool;

/** From Weka's rows to a model, by way of a Python worker. */
public final class Training {
  private Training() {}

  /**
   * Trains a model on the rows whose class is known.
   *
   * @param learner a learner as the study names it, such as {@code hnb:smoothing=weka}
   */
  public static Model train(String learner, Instances data, int bins) throws Exception {
    Instances rows = new Instances(data);
    rows.deleteWithMissingClass();
    Column target = Column.nominal(rows.classAttribute());
    List<Column> columns = WekaFilters.predictors(rows, bins);
    Tree fitted = WorkerPool.fit(request(rows, target, columns).with("learner", learner));
    return Model.of(learner, target, columns, fitted);
  }

  static void stopIfAsked() throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException(WorkerPool.STOPPED);
    }
  }

  private static Tree request(Instances rows, Column target, List<Column> columns)
      throws Exception {
    int[][] codes = new int[columns.size()][rows.size()];
    int[] classes = new int[rows.size()];
    double[] weights = new double[rows.size()];
    for (int r = 0; r < rows.size(); r++) {
      stopIfAsked();
      Instance row = rows.get(r);
      for (int i = 0; i < codes.length; i++) {
        codes[i][r] = columns.get(i).code(row);
      }
      classes[r] = target.code(row);
      weights[r] = row.weight();
    }
    Instance typical = WekaFilters.modesAndMeans(rows);
    return new Tree()
        .with("names", columns.stream().map(Column::name).collect(Collectors.toList()))
        .with("sizes", columns.stream().mapToInt(Column::size).toArray())
        .with("fill", columns.stream().mapToInt(column -> column.code(typical)).toArray())
        .with("columns", Arrays.asList(codes))
        .with("n_classes", new int[] {target.size()})
        .with("classes", classes)
        .with("weights", weights);
  }
}
