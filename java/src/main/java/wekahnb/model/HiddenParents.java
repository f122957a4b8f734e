package wekahnb.model;

import java.util.Comparator;
import java.util.stream.IntStream;

/** The weight that each attribute has in each other attribute's hidden parent. */
final class HiddenParents {
  private final double[] weights;
  private final int attributes;

  HiddenParents(Model model) {
    weights = model.structure().doubles("parent_weights");
    attributes = model.columns().size();
  }

  double weight(int child, int parent) {
    return weights[child * attributes + parent];
  }

  /** Up to {@code most} of the parents that have any weight, strongest first. */
  int[] strongest(int child, int most) {
    return IntStream.range(0, attributes)
        .filter(parent -> weight(child, parent) > 0)
        .boxed()
        .sorted(Comparator.comparingDouble(parent -> -weight(child, parent)))
        .limit(most)
        .mapToInt(Integer::intValue)
        .toArray();
  }
}
