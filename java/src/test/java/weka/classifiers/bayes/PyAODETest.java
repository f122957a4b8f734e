package weka.classifiers.bayes;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import weka.core.Instances;

class PyAODETest extends FilteredContract {
  @Override
  PyAODE create() {
    return new PyAODE();
  }

  @Override
  String ownFlags() {
    return "-F 30";
  }

  @Test
  void wideRowsDoNotUnderflow() throws Exception {
    List<String> lines = new ArrayList<>();
    IntStream.range(0, 500).forEach(i -> lines.add("@attribute a" + i + " {0,1,2,3,4,5,6,7,8}"));
    lines.add("@attribute c {x,y}\n@data");
    lines.add("0,".repeat(500) + "x");
    lines.add("0,".repeat(499) + "1,y");
    Instances data = Samples.arff(lines.toArray(new String[0]));
    // Each member is near 0.2^500. Those of the 499 shared values favour x by 2 to 1, and the last
    // one, whose other factors are 1/9 for y, counts for x alone.
    double x = 499 * 0.2 + 0.2;
    double y = 499 * 0.1;
    assertEquals(x / (x + y), Samples.fitAndPredict(create(), data)[0], 1e-9);
  }
}
