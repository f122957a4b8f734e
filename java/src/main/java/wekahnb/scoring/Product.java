package wekahnb.scoring;

import wekahnb.tree.Tree;

/** The log prior plus the terms of each part. */
final class Product implements Form {
  private final double[] logPrior;
  private final Part[] parts;

  Product(Tree product) {
    logPrior = product.doubles("log_prior");
    parts = product.list("parts", Tree.class).stream().map(Part::of).toArray(Part[]::new);
  }

  @Override
  public double[] logScores(int[] codes) {
    double[] scores = logPrior.clone();
    for (Part part : parts) {
      part.addTerms(codes, scores);
    }
    return scores;
  }

  int numClasses() {
    return logPrior.length;
  }
}
