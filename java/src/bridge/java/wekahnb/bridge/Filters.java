package wekahnb.bridge;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import weka.core.Attribute;
import weka.core.DenseInstance;
import weka.core.Instance;
import weka.core.Instances;
import weka.filters.Filter;
import weka.filters.unsupervised.attribute.Discretize;
import weka.filters.unsupervised.attribute.Remove;
import weka.filters.unsupervised.attribute.ReplaceMissingValues;

/**
 * Weka's ReplaceMissingValues and Discretize, fitted on any rows of a table that stays here.
 *
 * <p>Both treat each column by itself. So they are fitted one column at a time and asked only for
 * what they found, which spares them copying and sorting whole rows. Threads may share it.
 */
public final class Filters {
  private final Instances header;
  private final double[][] values;
  private final double[] weights;
  private final int[][] orders;

  /** For a table with its class last. */
  public Filters(Instances table) {
    header = new Instances(table, 0);
    values = new double[table.numAttributes()][];
    Arrays.setAll(values, table::attributeToDoubleArray);
    weights = table.stream().mapToDouble(Instance::weight).toArray();
    orders = new int[values.length][];
  }

  /** The table without the attributes at these places, counted from 0. */
  public static Columns remove(Instances table, int[] places) throws Exception {
    Remove remove = new Remove();
    remove.setAttributeIndicesArray(places);
    remove.setInputFormat(table);
    return new Columns(Filter.useFilter(table, remove));
  }

  /**
   * What the filters find in these rows: bins of equal width, or MDL's for 0 bins.
   *
   * <p>First comes each column's mean or mode, which is NaN if it has no gaps. Then come the
   * numbers of the columns' cut points, and then those points.
   */
  public double[] fit(int[] rows, int[] columns, int bins) throws Exception {
    double[] fills = new double[columns.length];
    List<double[]> cuts = new ArrayList<>();
    for (int i = 0; i < columns.length; i++) {
      int column = columns[i];
      boolean hasGaps = Arrays.stream(values[column]).anyMatch(Double::isNaN);
      fills[i] = hasGaps ? fill(column, rows) : Double.NaN;
      boolean isNumeric = header.attribute(column).isNumeric();
      double[] found = isNumeric ? cuts(column, rows, fills[i], bins) : null;
      cuts.add(found == null ? new double[0] : found);
    }
    double[] counts = cuts.stream().mapToDouble(own -> own.length).toArray();
    cuts.addAll(0, List.of(fills, counts));
    return cuts.stream().flatMapToDouble(Arrays::stream).toArray();
  }

  private double fill(int column, int[] rows) throws Exception {
    Instances data = alone(column, rows, Double.NaN);
    Filter filter = new ReplaceMissingValues();
    filter.setDoNotCheckCapabilities(true);
    filter.setInputFormat(data);
    Filter.useFilter(data, filter);
    Instance gap = new DenseInstance(2);
    gap.setDataset(data);
    filter.input(gap);
    return filter.output().value(0);
  }

  private double[] cuts(int column, int[] rows, double fill, int bins) throws Exception {
    return bins == 0
        ? new Mdl().cuts(alone(column, sorted(column, rows), fill))
        : new EqualWidth().cuts(alone(column, rows, fill), bins);
  }

  /** These rows of the column and the class, with this value in the gaps. */
  private Instances alone(int column, int[] rows, double fill) {
    ArrayList<Attribute> attributes = new ArrayList<>();
    attributes.add((Attribute) header.attribute(column).copy());
    attributes.add((Attribute) header.classAttribute().copy());
    Instances data = new Instances("column", attributes, rows.length);
    data.setClassIndex(1);
    double[] classes = values[header.classIndex()];
    for (int row : rows) {
      double value = Double.isNaN(values[column][row]) ? fill : values[column][row];
      data.add(new DenseInstance(weights[row], new double[] {value, classes[row]}));
    }
    return data;
  }

  /** The rows in the column's order, which is found once. Weka's own sort then has little to do. */
  private int[] sorted(int column, int[] rows) {
    int[] times = new int[weights.length];
    for (int row : rows) {
      times[row]++;
    }
    int[] sorted = new int[rows.length];
    int placed = 0;
    for (int row : order(column)) {
      for (int time = 0; time < times[row]; time++) {
        sorted[placed++] = row;
      }
    }
    return sorted;
  }

  private synchronized int[] order(int column) {
    if (orders[column] == null) {
      orders[column] =
          IntStream.range(0, weights.length)
              .boxed()
              .sorted(Comparator.comparingDouble(row -> values[column][row]))
              .mapToInt(Integer::intValue)
              .toArray();
    }
    return orders[column];
  }

  /** The supervised Discretize, stopped once it has its cut points. */
  private static final class Mdl extends weka.filters.supervised.attribute.Discretize {
    private static final long serialVersionUID = 1;

    double[] cuts(Instances data) throws Exception {
      m_CutPoints = new double[1][];
      calculateCutPointsByMDL(0, data);
      return getCutPoints(0);
    }
  }

  /** The unsupervised Discretize, likewise. */
  private static final class EqualWidth extends Discretize {
    private static final long serialVersionUID = 1;

    double[] cuts(Instances data, int bins) throws Exception {
      setBins(bins);
      setDoNotCheckCapabilities(true);
      setInputFormat(data);
      for (Instance row : data) {
        input(row);
      }
      calculateCutPoints();
      return getCutPoints(0);
    }
  }
}
