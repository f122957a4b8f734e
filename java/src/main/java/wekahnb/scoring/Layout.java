package wekahnb.scoring;

/** Where each value, and each pair of values, stands in the flat tables. */
final class Layout {
  private final int[] sizes;
  private final int[] offsets;
  private final int[] starts;
  private final int values;

  Layout(int[] sizes) {
    this.sizes = sizes;
    offsets = new int[sizes.length + 1];
    starts = new int[sizes.length + 1];
    for (int i = 0; i < sizes.length; i++) {
      offsets[i + 1] = offsets[i] + sizes[i];
    }
    values = offsets[sizes.length];
    for (int i = 0; i < sizes.length; i++) {
      starts[i + 1] = starts[i] + sizes[i] * (values - sizes[i]);
    }
  }

  int single(int[] codes, int attribute) {
    return offsets[attribute] + codes[attribute];
  }

  /** The child's block has a row for each of its values and a column for each of the others'. */
  int pair(int[] codes, int child, int parent) {
    int column = single(codes, parent) - (parent > child ? sizes[child] : 0);
    return starts[child] + codes[child] * (values - sizes[child]) + column;
  }
}
