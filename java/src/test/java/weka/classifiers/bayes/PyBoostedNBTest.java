package weka.classifiers.bayes;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;
import weka.classifiers.Evaluation;
import weka.core.Instances;

class PyBoostedNBTest extends FilteredContract {
  @Override
  PyBoostedNB create() {
    return new PyBoostedNB();
  }

  @Override
  String ownFlags() {
    return "-I 1";
  }

  @Test
  void listsEachRoundsErrorAndVote() throws Exception {
    Instances data = Samples.mixed();
    PyBoostedNB plain = create();
    plain.setRounds(1);
    Evaluation evaluation = new Evaluation(data);
    evaluation.evaluateModel(Samples.trained(plain, data), data);
    Samples.assertContains(plain.toString(), "plain naive Bayes");
    double error = evaluation.errorRate();
    String text = Samples.trained(create(), data).toString();
    String[] first = text.split("Vote\n")[1].trim().split("\\s+");
    assertEquals(100 * error, Double.parseDouble(first[1]), 0.005);
    assertEquals(Math.log((1 - error) / error), Double.parseDouble(first[3]), 0.005);
  }
}
