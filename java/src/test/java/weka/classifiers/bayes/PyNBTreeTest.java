package weka.classifiers.bayes;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;
import weka.core.Instances;

class PyNBTreeTest extends FilteredContract {
  @Override
  PyNBTree create() {
    return new PyNBTree();
  }

  @Test
  void learnsAnExclusiveOr() throws Exception {
    Instances data =
        Samples.arff(
            "@attribute a {p,q}", "@attribute b {p,q}", "@attribute c {x,y}", "@data",
            "p,p,x\nq,q,x\np,q,y\nq,p,y\n".repeat(20));
    PyNBTree model = Samples.trained(create(), data);
    Samples.assertContains(model.toString(), "\na = p: x (0.50)\na = q: x (0.50)\n");
    for (int row = 0; row < 4; row++) {
      assertEquals(data.get(row).classValue(), model.classifyInstance(data.get(row)));
    }
  }
}
