package weka.classifiers.bayes;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.StringReader;
import java.util.Random;
import weka.classifiers.Classifier;
import weka.core.DenseInstance;
import weka.core.Instances;
import weka.core.Utils;

/** Data and comparisons for the classifiers' tests. */
final class Samples {
  private Samples() {}

  static Instances arff(String... lines) throws IOException {
    Instances data = new Instances(new StringReader("@relation r\n" + String.join("\n", lines)));
    data.setClassIndex(data.numAttributes() - 1);
    return data;
  }

  /** The class is in the middle. Column b mostly copies a, and a tenth of the cells are gaps. */
  static Instances mixed() throws IOException {
    Instances data =
        arff(
            "@attribute a {p,q,r}",
            "@attribute b {p,q,r,unused}",
            "@attribute class {x,y,z}",
            "@attribute size numeric",
            "@attribute noise {no,yes}",
            "@data");
    data.setClassIndex(2);
    Random random = new Random(1);
    while (data.size() < 150) {
      int actual = random.nextInt(3);
      int a = random.nextBoolean() ? actual : random.nextInt(3);
      int b = random.nextInt(5) > 0 ? a : random.nextInt(3);
      double[] values = {a, b, actual, actual + random.nextGaussian() / 2, random.nextInt(2)};
      for (int i = 0; i < values.length; i++) {
        values[i] = i != 2 && random.nextInt(10) == 0 ? Utils.missingValue() : values[i];
      }
      data.add(new DenseInstance(1, values));
    }
    return data;
  }

  static <T extends Classifier> T trained(T classifier, Instances data) throws Exception {
    classifier.buildClassifier(data);
    return classifier;
  }

  /** Every row's probabilities, one row after another. */
  static double[] predictions(Classifier model, Instances data) throws Exception {
    int classes = data.numClasses();
    double[] all = new double[data.size() * classes];
    for (int r = 0; r < data.size(); r++) {
      System.arraycopy(model.distributionForInstance(data.get(r)), 0, all, r * classes, classes);
    }
    return all;
  }

  static double[] fitAndPredict(Classifier classifier, Instances data) throws Exception {
    return predictions(trained(classifier, data), data);
  }

  static void assertContains(String text, String part) {
    assertTrue(text.contains(part), text);
  }
}
