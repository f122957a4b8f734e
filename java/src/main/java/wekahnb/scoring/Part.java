package wekahnb.scoring;

import wekahnb.tree.Tree;

/** Log terms that add to a product's scores. */
interface Part {
  void addTerms(int[] codes, double[] scores);

  static Part of(Tree part) {
    switch (part.text("shape")) {
      case "Lookups":
        return new Lookups(part);
      case "Pairs":
        return new Pairs(part);
      case "Mixtures":
        return new Mixtures(part);
      default:
        throw new IllegalArgumentException("unknown shape " + part.text("shape"));
    }
  }
}
