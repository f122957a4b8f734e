package weka.classifiers.bayes;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class PyTunedHNBTest extends FilteredContract {
  @Override
  PyTunedHNB create() {
    return new PyTunedHNB();
  }

  @Test
  void drawsItsHiddenParents() throws Exception {
    DrawnGraph graph = new DrawnGraph(Samples.trained(create(), Samples.mixed()));
    assertEquals("b", graph.parentsOf("hp(a)").get(0));
  }
}
