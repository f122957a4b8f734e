package wekahnb.model;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** A graph in XML BIF, the format that Weka's "Visualize graph" reads. */
final class Bif {
  private static final Pattern NOT_IN_XML = Pattern.compile("[\\p{Cc}\\p{Cs}\\x{FFFE}\\x{FFFF}]");
  private static final double PRECISION = 1e6;

  private final List<String> names = new ArrayList<>();
  private final Set<String> taken = new HashSet<>();
  private final StringBuilder variables = new StringBuilder();
  private final StringBuilder definitions = new StringBuilder();

  /** Adds a node and returns its number, counting from 0. */
  int node(String name, List<String> outcomes) {
    String unique = escaped(name);
    while (!taken.add(unique)) {
      unique += "'";
    }
    names.add(unique);
    variables.append("<VARIABLE TYPE=\"nature\">\n").append(element("NAME", unique));
    outcomes.forEach(outcome -> variables.append(element("OUTCOME", escaped(outcome))));
    variables.append("</VARIABLE>\n");
    return names.size() - 1;
  }

  /** Gives a node its parents and its table, in which its own outcome varies fastest. */
  void define(int node, int[] parents, double[] table) {
    definitions.append("<DEFINITION>\n").append(element("FOR", names.get(node)));
    for (int parent : parents) {
      definitions.append(element("GIVEN", names.get(parent)));
    }
    definitions.append("<TABLE>");
    for (double value : table) {
      definitions.append(Math.round(value * PRECISION) / PRECISION).append(' ');
    }
    definitions.append("</TABLE>\n</DEFINITION>\n");
  }

  String xml(String title) {
    return "<?xml version=\"1.0\"?>\n<BIF VERSION=\"0.3\">\n<NETWORK>\n"
        + element("NAME", escaped(title)) + variables + definitions + "</NETWORK>\n</BIF>\n";
  }

  private static String element(String tag, String content) {
    return "<" + tag + ">" + content + "</" + tag + ">\n";
  }

  private static String escaped(String text) {
    // Weka's reader fails on empty text, and Swing renders a label that starts with <html>.
    String shown = text.isEmpty() || text.startsWith("<") ? " " + text : text;
    String legal = NOT_IN_XML.matcher(shown).replaceAll(" ");
    return legal.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
  }
}
