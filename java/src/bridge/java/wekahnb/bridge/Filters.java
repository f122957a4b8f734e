package wekahnb.bridge;

import weka.core.Instances;
import weka.filters.Filter;
import weka.filters.unsupervised.attribute.Discretize;
import weka.filters.unsupervised.attribute.Remove;
import weka.filters.unsupervised.attribute.ReplaceMissingValues;

/** Weka's filters, fitted on the first of some tables and applied to all. */
public final class Filters {
  private Filters() {}

  /** ReplaceMissingValues, then Discretize: into bins of equal width, or by MDL for 0 bins. */
  public static Columns[] discretize(Instances[] tables, boolean fill, int bins) throws Exception {
    Instances[] filled = fill ? apply(new ReplaceMissingValues(), tables) : tables;
    Instances[] binned = filled;
    if (filled[0].checkForAttributeType(weka.core.Attribute.NUMERIC)) {
      try {
        binned = apply(binning(bins, false), filled);
      } catch (IllegalArgumentException clash) {
        // Bins named by their rounded ranges clash when the values are very close.
        binned = apply(binning(bins, true), filled);
      }
    }
    Columns[] columns = new Columns[binned.length];
    for (int i = 0; i < columns.length; i++) {
      columns[i] = new Columns(binned[i]);
    }
    return columns;
  }

  /** The table without the attributes at these places, counted from 0. */
  public static Columns remove(Instances table, int[] places) throws Exception {
    Remove remove = new Remove();
    remove.setAttributeIndicesArray(places);
    return new Columns(apply(remove, new Instances[] {table})[0]);
  }

  private static Filter binning(int bins, boolean numbered) {
    if (bins == 0) {
      var mdl = new weka.filters.supervised.attribute.Discretize();
      mdl.setUseBinNumbers(numbered);
      return mdl;
    }
    Discretize equalWidth = new Discretize();
    equalWidth.setBins(bins);
    equalWidth.setUseBinNumbers(numbered);
    return equalWidth;
  }

  private static Instances[] apply(Filter filter, Instances[] tables) throws Exception {
    filter.setInputFormat(tables[0]);
    Instances[] filtered = new Instances[tables.length];
    for (int i = 0; i < tables.length; i++) {
      filtered[i] = Filter.useFilter(tables[i], filter);
    }
    return filtered;
  }
}
