package wekahnb.scoring;

import wekahnb.tree.Tree;

/** One log term for each attribute. */
interface Part {
  void addTerms(int[] codes, double[] scores);

  static Part of(Tree part) {
    switch (part.text("shape")) {
      case "Lookups":
        return new Lookups(part);
      case "Mixtures":
        return new Mixtures(part);
      default:
        throw new IllegalArgumentException("unknown shape " + part.text("shape"));
    }
  }
}
