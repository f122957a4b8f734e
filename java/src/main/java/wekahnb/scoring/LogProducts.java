package wekahnb.scoring;

import java.util.Arrays;

/** For each class, a product of probabilities that cannot underflow and takes few logarithms. */
final class LogProducts {
  private static final double SMALL = 1e-150;

  private final double[] products;
  private final double[] logs;

  LogProducts(int classes) {
    products = new double[classes];
    logs = new double[classes];
    Arrays.fill(products, 1);
  }

  /** Takes one factor for each class from {@code table}, starting at {@code first}. */
  void multiply(double[] table, int first) {
    for (int c = 0; c < products.length; c++) {
      double product = products[c] * table[first + c];
      if (product < SMALL) {
        logs[c] += Math.log(products[c]) + Math.log(table[first + c]);
        product = 1;
      }
      products[c] = product;
    }
  }

  double log(int classIndex) {
    return logs[classIndex] + Math.log(products[classIndex]);
  }
}
