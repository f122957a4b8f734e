package wekahnb.model;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import weka.core.Attribute;
import weka.core.DenseInstance;
import weka.core.Instance;
import weka.core.Instances;
import weka.filters.Filter;
import weka.filters.unsupervised.attribute.Discretize;
import weka.filters.unsupervised.attribute.ReplaceMissingValues;

/**
 * What Weka's filters learn from the training rows. A model keeps these figures and not the
 * filters, which threads cannot share and whose saved form is Weka's to change.
 */
final class WekaFilters {
  private WekaFilters() {}

  /** The attributes that can predict, with numbers cut as Discretize cuts them. */
  static List<Column> predictors(Instances rows, int bins) throws Exception {
    Discretize discretize = new Discretize();
    discretize.setBins(bins);
    // Labels made from rounded cut points can coincide, which Discretize refuses.
    discretize.setUseBinNumbers(true);
    train(discretize, extremes(rows));
    List<Column> columns = new ArrayList<>();
    for (int i = 0; i < rows.numAttributes(); i++) {
      Attribute attribute = rows.attribute(i);
      if (attribute.isNumeric()) {
        double[] cuts = discretize.getCutPoints(i);
        columns.add(Column.binned(attribute, cuts == null ? new double[0] : cuts));
      } else if (attribute.isNominal() && attribute.numValues() > 0 && i != rows.classIndex()) {
        columns.add(Column.nominal(attribute));
      }
    }
    return columns;
  }

  /** A row of nothing but gaps, once ReplaceMissingValues has filled it. */
  static Instance modesAndMeans(Instances rows) throws Exception {
    ReplaceMissingValues replace = new ReplaceMissingValues();
    train(replace, rows);
    Instance gaps = new DenseInstance(rows.numAttributes());
    gaps.setDataset(rows);
    replace.input(gaps);
    return replace.output();
  }

  private static void train(Filter filter, Instances rows) throws Exception {
    filter.setInputFormat(rows);
    for (Instance row : rows) {
      Training.stopIfAsked();
      filter.input(row);
    }
    filter.batchFinished();
  }

  /** Equal-width bins depend on these two rows alone, which spares converting all the others. */
  private static Instances extremes(Instances rows) throws InterruptedException {
    double[] least = new double[rows.numAttributes()];
    Arrays.fill(least, Double.NaN);
    double[] most = least.clone();
    int[] numeric =
        IntStream.range(0, least.length).filter(i -> rows.attribute(i).isNumeric()).toArray();
    for (Instance row : rows) {
      Training.stopIfAsked();
      for (int i : numeric) {
        double value = row.value(i);
        // An infinite bound would leave every finite value in one bin.
        if (Double.isFinite(value)) {
          least[i] = least[i] < value ? least[i] : value;
          most[i] = most[i] > value ? most[i] : value;
        }
      }
    }
    Instances extremes = new Instances(rows, 2);
    extremes.add(new DenseInstance(1, least));
    extremes.add(new DenseInstance(1, most));
    return extremes;
  }
}
