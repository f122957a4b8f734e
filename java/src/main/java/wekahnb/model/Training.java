package wekahnb.model;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import weka.core.Attribute;
import weka.core.Instance;
import weka.core.Instances;
import wekahnb.tree.Tree;
import wekahnb.worker.WorkerPool;

/** From Weka's rows to a model, by way of a Python worker. */
public final class Training {
  private Training() {}

  /**
   * Trains on rows that Weka's filters have binned and filled.
   *
   * @param learner a learner as the study names it, such as {@code hnb:smoothing=weka}
   */
  public static Model onFiltered(String learner, Instances data, int bins) throws Exception {
    Instances rows = withClass(data);
    Column target = Column.nominal(rows.classAttribute());
    List<Column> columns = WekaFilters.predictors(rows, bins);
    Instance typical = WekaFilters.modesAndMeans(rows);
    Tree coded =
        new Tree()
            .with("names", columns.stream().map(Column::name).collect(Collectors.toList()))
            .with("sizes", columns.stream().mapToInt(Column::size).toArray())
            .with("fill", columns.stream().mapToInt(column -> column.code(typical)).toArray())
            .with("columns", codes(rows, columns));
    Tree reply = WorkerPool.fit(request(learner, rows, target).with("coded", coded));
    List<Tree> saved = columns.stream().map(Column::saved).collect(Collectors.toList());
    return Model.of(target, reply.with("columns", saved));
  }

  /**
   * Trains on the numbers and labels as they are. The learner's reply says how it encodes them.
   *
   * @param options may hold the {@code folder} of the learner's module, and how to score what is
   *     {@code unknown}
   */
  public static Model onRaw(String learner, Tree options, Instances data) throws Exception {
    Instances rows = withClass(data);
    Column target = Column.nominal(rows.classAttribute());
    List<Tree> raw = new ArrayList<>();
    for (Attribute attribute : Collections.list(rows.enumerateAttributes())) {
      stopIfAsked();
      if (attribute.isNumeric()) {
        raw.add(
            Column.named(attribute)
                .with("kind", attribute.isDate() ? "date" : "numeric")
                .with("values", rows.attributeToDoubleArray(attribute.index())));
      } else if (attribute.isNominal() && attribute.numValues() > 0) {
        Column column = Column.nominal(attribute);
        int[] values = codes(rows, List.of(column)).get(0);
        raw.add(column.saved().with("kind", "nominal").with("values", values));
      }
    }
    Tree request = request(learner, rows, target).with("options", options).with("raw", raw);
    return Model.of(target, WorkerPool.fit(request));
  }

  static void stopIfAsked() throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException(WorkerPool.STOPPED);
    }
  }

  private static Instances withClass(Instances data) {
    Instances rows = new Instances(data);
    rows.deleteWithMissingClass();
    return rows;
  }

  private static Tree request(String learner, Instances rows, Column target)
      throws InterruptedException {
    return new Tree()
        .with("learner", learner)
        .with("class", target.saved())
        .with("classes", codes(rows, List.of(target)).get(0))
        .with("weights", rows.stream().mapToDouble(Instance::weight).toArray());
  }

  private static List<int[]> codes(Instances rows, List<Column> columns)
      throws InterruptedException {
    int[][] codes = new int[columns.size()][rows.size()];
    for (int r = 0; r < rows.size(); r++) {
      stopIfAsked();
      Instance row = rows.get(r);
      for (int i = 0; i < codes.length; i++) {
        codes[i][r] = columns.get(i).code(row);
      }
    }
    return List.of(codes);
  }
}
