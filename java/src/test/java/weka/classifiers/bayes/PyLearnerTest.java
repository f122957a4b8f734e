package weka.classifiers.bayes;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import org.junit.jupiter.api.Test;
import weka.core.Utils;

/** Users' own modules are tried in {@code tests/plugin}. */
class PyLearnerTest extends ClassifierContract {
  @Override
  PyLearner create() {
    return new PyLearner();
  }

  @Override
  String ownFlags() {
    return "-L hnb:binning=mdl -folder .";
  }

  @Test
  void namedLearnerEqualsItsOwnClass() throws Exception {
    PyLearner raw = create();
    raw.setOptions(Utils.splitOptions("-L tan:bins=4"));
    PyTAN own = new PyTAN();
    own.setBins(4);
    assertArrayEquals(
        Samples.fitAndPredict(own, Samples.mixed()),
        Samples.fitAndPredict(raw, Samples.mixed()),
        1e-12);
  }
}
