package weka.classifiers.bayes;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import org.junit.jupiter.api.Test;
import weka.core.Instances;

class PyHNBTest extends FilteredContract {
  @Override
  PyHNB create() {
    return new PyHNB();
  }

  @Override
  String ownFlags() {
    return "-smoothing weka";
  }

  @Test
  void followsThePapersFormula() throws Exception {
    Instances data =
        Samples.arff(
            "@attribute a {p,q}", "@attribute b {p,q}", "@attribute c {x,y}", "@data",
            "p,p,x", "p,p,x", "q,q,x", "p,q,y", "q,p,y");
    // P(c) P(a | b, c) P(b | a, c): each of two attributes is the other's whole hidden parent.
    double x = 4.0 / 7 * (3.0 / 4) * (3.0 / 4);
    double y = 3.0 / 7 * (1.0 / 3) * (1.0 / 3);
    assertEquals(x / (x + y), Samples.fitAndPredict(create(), data)[0], 1e-12);
  }

  @Test
  void showsTheStrongestHiddenParentFirst() throws Exception {
    PyHNB model = Samples.trained(create(), Samples.mixed());
    Samples.assertContains(model.toString(), "  a      <-  b (0.");
    DrawnGraph graph = new DrawnGraph(model);
    assertEquals("b", graph.parentsOf("hp(a)").get(0));
    assertEquals("b", graph.node("hp(a)").outcomes[0]);
    assertEquals(1, Arrays.stream(graph.node("hp(a)").probs[0]).sum(), 1e-5);
  }

  @Test
  void keepsNodesApartWhenNamesCoincide() throws Exception {
    Instances data = Samples.mixed();
    data.renameAttribute(1, "hp(a)");
    DrawnGraph graph = new DrawnGraph(Samples.trained(create(), data));
    assertEquals("hp(a)", graph.parentsOf("hp(a)'").get(0));
  }
}
