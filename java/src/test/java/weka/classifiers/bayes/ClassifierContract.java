package weka.classifiers.bayes;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import weka.classifiers.AbstractClassifier;
import weka.classifiers.CheckClassifier;
import weka.classifiers.Classifier;
import weka.classifiers.Evaluation;
import weka.classifiers.meta.AttributeSelectedClassifier;
import weka.classifiers.meta.Bagging;
import weka.core.CheckGOE;
import weka.core.CheckOptionHandler;
import weka.core.Instances;
import weka.core.Utils;

/** What holds for every classifier. Each one's test class inherits it. */
abstract class ClassifierContract {
  /** A new classifier with its default options. */
  abstract AbstractPyBase create();

  /** Its own flags, with values other than the defaults. */
  String ownFlags() {
    return "";
  }

  String sharedFlags() {
    return "";
  }

  @Test
  void passesCheckClassifier() {
    List<String> failures = new ArrayList<>();
    StringBuilder report = new StringBuilder();
    CheckClassifier check =
        new CheckClassifier() {
          @Override
          protected void print(Object text) {
            report.append(text);
          }
        };
    check.setClassifier(create());
    check.doTests();
    // It reports in words alone. Only what the capabilities rule out may be answered with no.
    String ruledOut = "(updateable|multi-instance|string|relational|numeric class|date class)";
    for (String line : report.toString().split("\n")) {
      if (line.contains("...no") && !line.toLowerCase().matches(".*" + ruledOut + ".*")) {
        failures.add(line);
      }
    }
    assertEquals(List.of(), failures, report.toString());
    Samples.assertContains(report.toString(), "classifier uses instance weights");
  }

  @Test
  void passesCheckOptionHandler() throws Exception {
    CheckOptionHandler check = new CheckOptionHandler();
    check.setOptionHandler(create());
    check.setUserOptions(Utils.splitOptions(sharedFlags() + ownFlags()));
    check.setSilent(true);
    check.doTests();
    assertTrue(check.getSuccess());
  }

  @Test
  void passesCheckGoe() {
    CheckGOE check = new CheckGOE();
    check.setObject(create());
    check.setSilent(true);
    check.doTests();
    assertTrue(check.getSuccess());
  }

  @Test
  void itsOwnFlagsReachTheLearner() throws Exception {
    AbstractPyBase flagged = create();
    flagged.setOptions(Utils.splitOptions(ownFlags()));
    double[] usual = Samples.fitAndPredict(create(), Samples.mixed());
    double[] changed = Samples.fitAndPredict(flagged, Samples.mixed());
    assertEquals(ownFlags().isEmpty(), Arrays.equals(usual, changed));
  }

  @Test
  void savedModelPredictsAndReadsTheSame() throws Exception {
    Instances data = Samples.mixed();
    Classifier model = Samples.trained(create(), data);
    Classifier loaded = AbstractClassifier.makeCopy(model);
    assertArrayEquals(Samples.predictions(model, data), Samples.predictions(loaded, data));
    assertEquals(model.toString(), loaded.toString());
  }

  @Test
  void baggingGivesTheSameWithSeveralThreads() throws Exception {
    assertArrayEquals(bagged(1), bagged(3));
  }

  @Test
  void learnsInsideAttributeSelection() throws Exception {
    AttributeSelectedClassifier selected = new AttributeSelectedClassifier();
    selected.setClassifier(create());
    Evaluation evaluation = new Evaluation(Samples.mixed());
    evaluation.crossValidateModel(selected, Samples.mixed(), 3, new Random(1));
    assertTrue(evaluation.pctCorrect() > 55, evaluation.toSummaryString());
  }

  @Test
  void withNoAttributesPredictsTheCommonestClass() throws Exception {
    Instances data = Samples.arff("@attribute c {x,y}", "@data", "y", "y", "y", "x");
    assertEquals(1, Samples.trained(create(), data).classifyInstance(data.get(3)));
  }

  @Test
  void withOneClassSeenPredictsIt() throws Exception {
    Instances data = Samples.arff("@attribute a real", "@attribute c {x,y}", "@data", "1,y", "2,y");
    assertEquals(1, Samples.trained(create(), data).classifyInstance(data.get(0)));
  }

  @Test
  void withNoRowsIsUndecided() throws Exception {
    Instances data = Samples.mixed();
    Classifier model = Samples.trained(create(), new Instances(data, 0));
    double third = 1.0 / 3;
    assertArrayEquals(
        new double[] {third, third, third}, model.distributionForInstance(data.get(0)), 1e-12);
  }

  private double[] bagged(int threads) throws Exception {
    Bagging bagging = new Bagging();
    bagging.setClassifier(create());
    bagging.setNumIterations(6);
    bagging.setNumExecutionSlots(threads);
    return Samples.fitAndPredict(bagging, Samples.mixed());
  }
}
