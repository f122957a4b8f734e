package wekahnb.scoring;

import wekahnb.tree.Tree;

/** A whole model. Tables are flat, with the class as their last axis. */
interface Form {
  /** One score for each class. The probabilities are their softmax. */
  double[] logScores(int[] codes);

  static Form of(Tree form) {
    switch (form.text("shape")) {
      case "Product":
        return new Product(form);
      case "Vote":
        return new Vote(form);
      case "Average":
        return new Average(form);
      case "Blend":
        return new Blend(form);
      case "Tree":
        return new NaiveBayesTree(form);
      default:
        throw new IllegalArgumentException("unknown shape " + form.text("shape"));
    }
  }
}
