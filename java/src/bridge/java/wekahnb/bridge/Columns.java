package wekahnb.bridge;

import java.util.ArrayList;
import java.util.List;
import weka.core.Attribute;
import weka.core.Instance;
import weka.core.Instances;

/** Weka's rows as a few flat arrays, so that Python fetches a table in a few calls. */
public final class Columns {
  private final Instances data;

  Columns(Instances data) {
    this.data = data;
  }

  /** For each attribute in turn: its name, its type, and then its labels. */
  public String[] header() {
    List<String> words = new ArrayList<>();
    for (int i = 0; i < data.numAttributes(); i++) {
      Attribute attribute = data.attribute(i);
      words.add(attribute.name());
      words.add(Attribute.typeToString(attribute));
      for (int label = 0; label < size(attribute); label++) {
        words.add(attribute.value(label));
      }
    }
    return words.toArray(new String[0]);
  }

  /** Each attribute's number of labels. */
  public int[] sizes() {
    int[] sizes = new int[data.numAttributes()];
    for (int i = 0; i < sizes.length; i++) {
      sizes[i] = size(data.attribute(i));
    }
    return sizes;
  }

  /** The number of values. */
  public long cells() {
    return (long) data.size() * data.numAttributes();
  }

  /** All values, column after column, and then the rows' weights. */
  public double[] values() {
    int rows = data.size();
    int width = data.numAttributes();
    double[] values = new double[Math.multiplyExact(rows, width + 1)];
    for (int row = 0; row < rows; row++) {
      Instance instance = data.get(row);
      double[] cells = instance.toDoubleArray();
      for (int i = 0; i < width; i++) {
        values[i * rows + row] = cells[i];
      }
      values[width * rows + row] = instance.weight();
    }
    return values;
  }

  private static int size(Attribute attribute) {
    return attribute.isRelationValued() ? 0 : attribute.numValues();
  }
}
