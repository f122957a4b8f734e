package wekahnb.bridge;

import java.util.ArrayList;
import java.util.Random;
import weka.core.Attribute;
import weka.core.DenseInstance;
import weka.core.Instances;

/** The folds of Weka's Experimenter, found by splitting a table of row numbers and classes. */
public final class Folds {
  private final Instances rows;
  private final int folds;

  /** For rows of these classes, coded from 0. */
  public Folds(int[] classes, int classCount, int folds) {
    this.folds = folds;
    ArrayList<Attribute> attributes = new ArrayList<>();
    attributes.add(new Attribute("row"));
    ArrayList<String> labels = new ArrayList<>();
    for (int i = 0; i < classCount; i++) {
      labels.add(Integer.toString(i));
    }
    attributes.add(new Attribute("class", labels));
    rows = new Instances("folds", attributes, classes.length);
    rows.setClassIndex(1);
    for (int row = 0; row < classes.length; row++) {
      rows.add(new DenseInstance(1, new double[] {row, classes[row]}));
    }
  }

  /** The test rows of one run, fold after fold. */
  public int[] test(long seed) {
    return numbers(deal(new Random(seed)));
  }

  /** The number of test rows in each fold, which is the same in every run. */
  public int[] testSizes() {
    int[] sizes = new int[folds];
    for (int fold = 0; fold < folds; fold++) {
      sizes[fold] = rows.testCV(folds, fold).size();
    }
    return sizes;
  }

  /** The training rows of each fold, shuffled by the generator that dealt the folds. */
  public int[][] train(long seed) {
    Random random = new Random(seed);
    Instances dealt = deal(random);
    int[][] train = new int[folds][];
    for (int fold = 0; fold < folds; fold++) {
      train[fold] = numbers(dealt.trainCV(folds, fold, random));
    }
    return train;
  }

  private Instances deal(Random random) {
    Instances dealt = new Instances(rows);
    dealt.randomize(random);
    dealt.stratify(folds);
    return dealt;
  }

  private static int[] numbers(Instances part) {
    int[] numbers = new int[part.size()];
    for (int i = 0; i < numbers.length; i++) {
      numbers[i] = (int) part.get(i).value(0);
    }
    return numbers;
  }
}
