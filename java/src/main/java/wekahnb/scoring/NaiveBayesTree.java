package wekahnb.scoring;

import java.util.Arrays;
import wekahnb.tree.Tree;

/** A row is scored by naive Bayes at its leaf. A branch holds a later node, or else ~leaf. */
final class NaiveBayesTree implements Form {
  private final int[] sizes;
  private final Layout layout;
  private final int[] splits;
  private final int[] firsts;
  private final int[] branches;
  private final double[] logPriors;
  private final double[] logValues;
  private final int classes;
  private final int values;

  NaiveBayesTree(Tree tree) {
    sizes = tree.ints("sizes");
    layout = new Layout(sizes);
    splits = tree.ints("splits");
    branches = tree.ints("branches");
    logPriors = tree.doubles("log_priors");
    logValues = tree.doubles("log_values");
    classes = tree.tree("naive").doubles("log_prior").length;
    values = Arrays.stream(sizes).sum();
    firsts = new int[splits.length];
    for (int node = 1; node < splits.length; node++) {
      firsts[node] = firsts[node - 1] + sizes[splits[node - 1]] + 1;
    }
  }

  @Override
  public double[] logScores(int[] codes) {
    int node = 0;
    while (node >= 0) {
      int code = codes[splits[node]];
      node = branches[firsts[node] + (code == Fitted.GAP ? sizes[splits[node]] : code)];
    }
    int leaf = ~node;
    double[] scores = Arrays.copyOfRange(logPriors, leaf * classes, (leaf + 1) * classes);
    for (int i = 0; i < codes.length; i++) {
      for (int c = 0; c < classes && codes[i] != Fitted.GAP; c++) {
        scores[c] += logValues[(leaf * values + layout.single(codes, i)) * classes + c];
      }
    }
    return scores;
  }
}
