package weka.attributeSelection;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.StringReader;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import weka.classifiers.Evaluation;
import weka.classifiers.meta.AttributeSelectedClassifier;
import weka.core.CheckGOE;
import weka.core.CheckOptionHandler;
import weka.core.DenseInstance;
import weka.core.Instances;
import weka.core.Utils;
import weka.core.WekaException;

class PyAttributeEvalTest {
  private static final int STRONG = 2;
  private static final int COPY = 3;
  private static final int WEAK = 4;

  @ParameterizedTest
  @ValueSource(strings = {"auto", "ig"})
  void passesCheckAttributeSelection(String method) {
    StringBuilder report = new StringBuilder();
    CheckAttributeSelection check =
        new CheckAttributeSelection() {
          @Override
          protected void print(Object text) {
            report.append(text);
          }
        };
    check.setEvaluator(evaluator(method));
    check.setSearch(new Ranker());
    check.doTests();
    String ruledOut = ".*(multi-instance|string|relational|numeric class|date class).*";
    List<String> failures =
        report.toString().lines()
            .filter(line -> line.contains("...no") && !line.toLowerCase().matches(ruledOut))
            .collect(Collectors.toList());
    assertEquals(List.of(), failures, report.toString());
    assertTrue(report.toString().contains("uses instance weights"), report.toString());
  }

  @Test
  void passesCheckOptionHandlerAndCheckGoe() throws Exception {
    CheckOptionHandler options = new CheckOptionHandler();
    options.setOptionHandler(new PyAttributeEval());
    options.setUserOptions(Utils.splitOptions("-method jmi -searched 5"));
    options.setSilent(true);
    options.doTests();
    assertTrue(options.getSuccess());
    CheckGOE dialog = new CheckGOE();
    dialog.setObject(new PyAttributeEval());
    dialog.setSilent(true);
    dialog.doTests();
    assertTrue(dialog.getSuccess());
  }

  @Test
  void informationGainEqualsWekas() throws Exception {
    PyAttributeEval ours = evaluator("ig");
    InfoGainAttributeEval wekas = new InfoGainAttributeEval();
    ours.buildEvaluator(rows());
    wekas.buildEvaluator(rows());
    for (int attribute : new int[] {0, STRONG, COPY, WEAK}) {
      assertEquals(wekas.evaluateAttribute(attribute), ours.evaluateAttribute(attribute), 1e-9);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"auto", "cmim", "mrmr", "fcbf"})
  void searchPassesOverTheCopy(String method) throws Exception {
    PyAttributeEval evaluator = evaluator(method);
    evaluator.buildEvaluator(rows());
    int[] order = new Ranker().search(evaluator, rows());
    assertEquals(List.of(STRONG, WEAK), List.of(order[0], order[1]));
  }

  @Test
  void selectsForAnyClassifier() throws Exception {
    AttributeSelectedClassifier selected = new AttributeSelectedClassifier();
    Ranker two = new Ranker();
    two.setNumToSelect(2);
    selected.setEvaluator(evaluator("cmim"));
    selected.setSearch(two);
    Evaluation evaluation = new Evaluation(rows());
    evaluation.crossValidateModel(selected, rows(), 3, new Random(1));
    assertTrue(evaluation.pctCorrect() > 80, evaluation.toSummaryString());
  }

  @Test
  void unknownMethodIsRefused() {
    Exception refusal =
        assertThrows(WekaException.class, () -> evaluator("jim").buildEvaluator(rows()));
    assertTrue(refusal.getMessage().contains("unknown selection method 'jim'"));
  }

  private static PyAttributeEval evaluator(String method) {
    PyAttributeEval evaluator = new PyAttributeEval();
    evaluator.setMethod(method);
    return evaluator;
  }

  /** Noise, the class, a strong predictor, its copy, and a weaker one. */
  private static Instances rows() throws Exception {
    String header =
        "@relation r\n@attribute noise real\n@attribute c {x,y}\n@attribute strong {p,q}\n"
            + "@attribute copy {p,q}\n@attribute weak real\n@data\n";
    Instances rows = new Instances(new StringReader(header));
    rows.setClassIndex(1);
    Random random = new Random(1);
    while (rows.size() < 600) {
      int label = random.nextInt(2);
      int strong = random.nextInt(8) == 0 ? 1 - label : label;
      double weak = 1.2 * label + random.nextGaussian();
      double[] values = {random.nextDouble(), label, strong, strong, weak};
      rows.add(new DenseInstance(1, values));
    }
    return rows;
  }
}
