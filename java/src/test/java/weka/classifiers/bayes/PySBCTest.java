package weka.classifiers.bayes;

import org.junit.jupiter.api.Test;
import weka.core.Instances;

class PySBCTest extends ClassifierContract {
  @Override
  PySBC create() {
    return new PySBC();
  }

  @Test
  void listsTheSubset() throws Exception {
    Instances data =
        Samples.arff(
            "@attribute noise {p,q}", "@attribute signal {p,q}", "@attribute c {x,y}", "@data",
            "p,p,x", "q,p,x", "p,q,y", "q,q,y");
    Samples.assertContains(Samples.trained(create(), data).toString(), "(1 of 2):\n\n   1. signal");
  }
}
