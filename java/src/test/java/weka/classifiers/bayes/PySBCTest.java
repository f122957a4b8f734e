package weka.classifiers.bayes;

import org.junit.jupiter.api.Test;
import weka.core.Instances;

class PySBCTest extends FilteredContract {
  @Override
  PySBC create() {
    return new PySBC();
  }

  @Override
  String ownFlags() {
    return "-stop worse";
  }

  @Override
  @Test
  void itsOwnFlagsReachTheLearner() throws Exception {
    Instances data =
        Samples.arff(
            "@attribute noise {p,q}", "@attribute signal {p,q}", "@attribute c {x,y}", "@data",
            "p,p,x", "q,p,x", "p,q,y", "q,q,y");
    PySBC model = Samples.trained(create(), data);
    Samples.assertContains(model.toString(), "(1 in all):\n\n   1. signal");
    model.setStop(PySBC.Stop.WORSE);
    Samples.assertContains(Samples.trained(model, data).toString(), "   1. signal\n   2. noise");
  }
}
