package weka.classifiers.bayes;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.util.Arrays;
import java.util.List;
import javax.swing.plaf.basic.BasicHTML;
import org.junit.jupiter.api.Test;
import weka.core.Instances;
import weka.gui.graphvisualizer.GraphNode;

class PyTANTest extends FilteredContract {
  @Override
  PyTAN create() {
    return new PyTAN();
  }

  @Override
  String ownFlags() {
    return "-smoothing friedman";
  }

  @Test
  void showsItsTreeWithItsTables() throws Exception {
    Instances data =
        Samples.arff(
            "@attribute a {p,q}", "@attribute b {p,q,r}", "@attribute c {x,y}", "@data",
            "p,p,x", "p,p,x", "q,r,x", "p,q,y", "q,p,y");
    PyTAN model = Samples.trained(create(), data);
    Samples.assertContains(model.toString(), "  a  <-  (none)\n  b  <-  a\n");
    Samples.assertContains(model.toString(), "  x: p   0.60   0.20   0.20\n  x: q   0.25   0.25");
    DrawnGraph graph = new DrawnGraph(model);
    assertEquals(List.of("c", "a"), graph.parentsOf("b"));
    assertArrayEquals(new double[] {4.0 / 7, 3.0 / 7}, graph.node("c").probs[0], 1e-6);
    double[][] expected = {{.6, .2, .2}, {.25, .25, .5}, {.25, .5, .25}, {.5, .25, .25}};
    assertArrayEquals(expected, graph.node("b").probs);
  }

  @Test
  void namesAndLabelsStayTextInTheGraph() throws Exception {
    Instances data = Samples.mixed();
    data.renameAttribute(0, "größe & </NAME> 100%s");
    data.renameAttribute(1, "<html><b>bold\u0001");
    data.renameAttributeValue(0, 0, "<HTML><i>slanted");
    data.renameAttributeValue(0, 1, "");
    PyTAN model = Samples.trained(create(), data);
    Samples.assertContains(model.toString(), "größe & </NAME> 100%s");
    DrawnGraph graph = new DrawnGraph(model);
    assertEquals(3, graph.node("größe & </NAME> 100%s").outcomes.length);
    for (GraphNode node : graph.nodes()) {
      assertFalse(BasicHTML.isHTMLString(node.lbl));
      assertFalse(Arrays.stream(node.outcomes).anyMatch(BasicHTML::isHTMLString));
    }
  }
}
