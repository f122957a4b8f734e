package weka.classifiers.bayes;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PyKDBTest extends FilteredContract {
  @Override
  PyKDB create() {
    return new PyKDB();
  }

  @Override
  String ownFlags() {
    return "-K 1";
  }

  @Test
  void drawsAtMostTwoParentsBesidesTheClass() throws Exception {
    DrawnGraph graph = new DrawnGraph(Samples.trained(create(), Samples.mixed()));
    int[] parents =
        Stream.of("a", "b", "size", "noise").mapToInt(name -> graph.parentsOf(name).size())
            .sorted().toArray();
    assertArrayEquals(new int[] {1, 2, 3, 3}, parents);
    for (double[] row : graph.node("noise").probs) {
      assertEquals(1, Arrays.stream(row).sum(), 1e-5);
    }
  }
}
