package weka.classifiers.bayes;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import weka.core.Drawable;
import weka.gui.graphvisualizer.BIFParser;
import weka.gui.graphvisualizer.GraphNode;

/** A classifier's graph as the Explorer's viewer reads it. */
final class DrawnGraph {
  private final ArrayList<GraphNode> nodes = new ArrayList<>();

  DrawnGraph(Drawable model) throws Exception {
    assertEquals(Drawable.BayesNet, model.graphType());
    new BIFParser(model.graph(), nodes, new ArrayList<>()).parse();
  }

  List<GraphNode> nodes() {
    return nodes;
  }

  GraphNode node(String name) {
    return nodes.stream().filter(node -> node.ID.equals(name)).findFirst().orElseThrow();
  }

  List<String> parentsOf(String name) {
    return Arrays.stream(node(name).prnts).mapToObj(i -> nodes.get(i).ID)
        .collect(Collectors.toList());
  }
}
