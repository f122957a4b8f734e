package wekahnb.scoring;

import java.util.Arrays;
import wekahnb.tree.Tree;

/** One table for each attribute. It has an axis for each parent, then one for the attribute. */
public final class Lookups implements Part {
  private final int[] sizes;
  private final int[][] parents;
  private final double[] logValues;
  private final int[] starts;

  public Lookups(Tree lookups) {
    sizes = lookups.ints("sizes");
    parents = parentLists(lookups.ints("parents"), sizes.length);
    logValues = lookups.doubles("log_values");
    starts = new int[sizes.length + 1];
    for (int i = 0; i < sizes.length; i++) {
      int cells = sizes[i] + 1;
      for (int parent : parents[i]) {
        cells *= sizes[parent] + 1;
      }
      starts[i + 1] = starts[i] + cells;
    }
  }

  /** Each attribute's parents, from a table whose rows are padded with -1. */
  public static int[][] parentLists(int[] padded, int attributes) {
    int[][] lists = new int[attributes][];
    for (int i = 0; i < attributes; i++) {
      int width = padded.length / attributes;
      lists[i] = Arrays.stream(padded, i * width, (i + 1) * width).filter(p -> p >= 0).toArray();
    }
    return lists;
  }

  public int[] parentsOf(int attribute) {
    return parents[attribute].clone();
  }

  /** One attribute's log term for one class. */
  public double term(int[] codes, int attribute, int classIndex) {
    int classes = logValues.length / starts[sizes.length];
    return logValues[cell(codes, attribute) * classes + classIndex];
  }

  @Override
  public void addTerms(int[] codes, double[] scores) {
    for (int i = 0; i < sizes.length; i++) {
      int first = cell(codes, i) * scores.length;
      for (int c = 0; c < scores.length; c++) {
        scores[c] += logValues[first + c];
      }
    }
  }

  private int cell(int[] codes, int attribute) {
    int row = 0;
    for (int parent : parents[attribute]) {
      row = descend(row, codes, parent);
    }
    return starts[attribute] + descend(row, codes, attribute);
  }

  /** Every axis ends in an extra place, which a gap selects. */
  private int descend(int row, int[] codes, int axis) {
    return row * (sizes[axis] + 1) + (codes[axis] == Fitted.GAP ? sizes[axis] : codes[axis]);
  }
}
