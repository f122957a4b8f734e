package wekahnb.bridge;

import weka.core.Instances;
import weka.filters.Filter;
import weka.filters.unsupervised.attribute.Discretize;
import weka.filters.unsupervised.attribute.Remove;
import weka.filters.unsupervised.attribute.ReplaceMissingValues;

/** Weka's filters, run in a chain. The first batch fits them; later ones only pass through. */
public final class Filters {
  private final Filter[] chain;
  private boolean fitted;

  private Filters(Filter... chain) {
    this.chain = chain;
  }

  /** Removes the given attributes. */
  public static Filters removing(int[] columns) {
    Remove remove = new Remove();
    remove.setAttributeIndicesArray(columns);
    return new Filters(remove);
  }

  /** Fills the gaps, then cuts numbers into bins of equal width. */
  public static Filters equalWidth(int bins) {
    Discretize discretize = new Discretize();
    discretize.setBins(bins);
    // Bins named by their rounded ranges clash when the values are very small.
    discretize.setUseBinNumbers(true);
    return new Filters(new ReplaceMissingValues(), discretize);
  }

  /** Fills the gaps, then cuts numbers by Fayyad and Irani's rule. */
  public static Filters mdl() {
    var discretize = new weka.filters.supervised.attribute.Discretize();
    discretize.setUseBinNumbers(true);
    return new Filters(new ReplaceMissingValues(), discretize);
  }

  /** The filtered rows. */
  public Instances apply(Instances data) throws Exception {
    Instances filtered = data;
    for (Filter filter : chain) {
      if (!fitted) {
        filter.setInputFormat(filtered);
      }
      filtered = Filter.useFilter(filtered, filter);
    }
    fitted = true;
    return filtered;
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
