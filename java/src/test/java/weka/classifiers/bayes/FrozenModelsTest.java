package weka.classifiers.bayes;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InvalidObjectException;
import java.io.StringReader;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import weka.classifiers.AbstractClassifier;
import weka.core.Instances;
import weka.core.SerializationHelper;
import weka.core.Utils;

/**
 * Models of each format, trained on {@link Samples#mixed}; between them they hold all the shapes.
 * Users keep such files, so these are never regenerated. Each one's text file has its options, then
 * its probabilities for {@code rows.arff}. PyLearner's module is not there to import.
 */
class FrozenModelsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "1/PyHNB", "1/PyTunedHNB", "1/PyTAN", "1/PyKDB", "1/PySBC", "1/PyBoostedNB", "1/PyAODE",
        "2/PyHNB", "2/PyTunedHNB", "2/PyTAN", "2/PyKDB", "2/PySBC", "2/PyBoostedNB", "2/PyAODE",
        "2/PyScorecard", "2/PyLearner",
        "3/PyHNB", "3/PyNBTree", "3/PyScorecard", "3/PyLearner",
      })
  void keepsItsOptionsAndPredictions(String name) throws Exception {
    Instances rows = new Instances(new StringReader(text("1/rows.arff")));
    rows.setClassIndex(2);
    AbstractClassifier model = load(bytes(name + ".model"));
    String[] expected = text(name + ".txt").split("\\R", 2);
    for (String flag : expected[0].split(" (?=-[A-Za-z])")) {
      Samples.assertContains(Utils.joinOptions(model.getOptions()), flag);
    }
    Samples.assertContains(model.toString(), "Learner:    ");
    assertArrayEquals(
        Arrays.stream(expected[1].split("\\s+")).mapToDouble(Double::parseDouble).toArray(),
        Samples.predictions(model, rows),
        1e-12);
  }

  @Test
  void earlierModelTrainsAgainWithItsEqualWidths() throws Exception {
    PyHNB old = (PyHNB) load(bytes("1/PyHNB.model"));
    old.buildClassifier(Samples.mixed());
    Samples.assertContains(old.toString(), "bins=" + old.getBins());
  }

  @Test
  void newerFormatIsRefused() throws Exception {
    // The flag for a trained model, the format's four bytes, and the tag that opens a tree.
    byte[] newer = edited("1/PyHNB", "\1\0\0\0\1T", "\1\0\0\0\4T");
    Exception refusal = assertThrows(InvalidObjectException.class, () -> load(newer));
    Samples.assertContains(refusal.getMessage(), "format 4, but this weka_hnb plugin reads up to");
  }

  @ParameterizedTest
  @CsvSource({"1/PyHNB, Mixtures, Mixtapes", "2/PyScorecard, missing, kissing"})
  void damagedModelIsRefused(String name, String old, String replacement) throws Exception {
    byte[] damaged = edited(name, old, replacement);
    Exception refusal = assertThrows(IOException.class, () -> load(damaged));
    Samples.assertContains(refusal.getMessage(), "This model is damaged");
  }

  private static byte[] edited(String name, String old, String replacement) throws IOException {
    String file = new String(bytes(name + ".model"), StandardCharsets.ISO_8859_1);
    return file.replace(old, replacement).getBytes(StandardCharsets.ISO_8859_1);
  }

  private static AbstractClassifier load(byte[] file) throws Exception {
    return (AbstractClassifier) SerializationHelper.read(new ByteArrayInputStream(file));
  }

  private static String text(String name) throws IOException {
    return new String(bytes(name), StandardCharsets.UTF_8);
  }

  private static byte[] bytes(String name) throws IOException {
    try (InputStream in = FrozenModelsTest.class.getResourceAsStream("format-" + name)) {
      return in.readAllBytes();
    }
  }
}
