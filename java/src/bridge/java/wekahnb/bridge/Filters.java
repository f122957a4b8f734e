package wekahnb.bridge;

import weka.core.Instances;
import weka.filters.Filter;
import weka.filters.unsupervised.attribute.Discretize;
import weka.filters.unsupervised.attribute.Remove;
import weka.filters.unsupervised.attribute.ReplaceMissingValues;

/** One of Weka's filters. The first batch fits it; later ones only pass through. */
public final class Filters {
  private final Filter filter;
  private boolean fitted;

  private Filters(Filter filter) {
    this.filter = filter;
  }

  /** Removes the given attributes. */
  public static Filters removing(int[] columns) {
    Remove remove = new Remove();
    remove.setAttributeIndicesArray(columns);
    return new Filters(remove);
  }

  /** Fills the gaps with modes and means. */
  public static Filters filling() {
    return new Filters(new ReplaceMissingValues());
  }

  /** Cuts numbers into bins of equal width. */
  public static Filters equalWidth(int bins) {
    Discretize discretize = new Discretize();
    discretize.setBins(bins);
    // Bins named by their rounded ranges clash when the values are very small.
    discretize.setUseBinNumbers(true);
    return new Filters(discretize);
  }

  /** Cuts numbers by Fayyad and Irani's rule. */
  public static Filters mdl() {
    var discretize = new weka.filters.supervised.attribute.Discretize();
    discretize.setUseBinNumbers(true);
    return new Filters(discretize);
  }

  /** The filtered rows. */
  public Instances apply(Instances data) throws Exception {
    if (!fitted) {
      filter.setInputFormat(data);
      fitted = true;
    }
    return Filter.useFilter(data, filter);
  }

  /** Each attribute's number of labels, which is 0 for a numeric one. */
  public static int[] sizes(Instances data) {
    int[] sizes = new int[data.numAttributes()];
    for (int i = 0; i < sizes.length; i++) {
      sizes[i] = data.attribute(i).numValues();
    }
    return sizes;
  }

  /** All values, row after row. */
  public static double[] values(Instances data) {
    int width = data.numAttributes();
    double[] values = new double[Math.multiplyExact(data.size(), width)];
    for (int row = 0; row < data.size(); row++) {
      System.arraycopy(data.get(row).toDoubleArray(), 0, values, row * width, width);
    }
    return values;
  }
}
