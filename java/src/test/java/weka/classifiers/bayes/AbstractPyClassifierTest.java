package weka.classifiers.bayes;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import javax.swing.DefaultListModel;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import weka.classifiers.Classifier;
import weka.classifiers.Evaluation;
import weka.core.DenseInstance;
import weka.core.Instances;
import weka.core.SparseInstance;
import weka.core.Utils;
import weka.core.WekaException;
import weka.core.converters.ConverterUtils.DataSource;
import weka.experiment.ClassifierSplitEvaluator;
import weka.experiment.CrossValidationResultProducer;
import weka.experiment.Experiment;
import weka.experiment.InstancesResultListener;
import weka.experiment.PropertyNode;

/** What the classifiers share, tried on PyHNB. */
class AbstractPyClassifierTest {
  @Test
  void weightOfTwoEqualsRepeatedRow() throws Exception {
    Instances weighted = Samples.mixed();
    Instances repeated = Samples.mixed();
    for (int r = 0; r < 40; r++) {
      weighted.get(r).setWeight(2);
      repeated.add(repeated.get(r));
    }
    assertTrainTheSame(repeated, weighted);
  }

  @Test
  void rowsWithNoClassAreLeftOutEvenOfTheBins() throws Exception {
    Instances more = Samples.mixed();
    more.add(new DenseInstance(1, new double[] {0, 0, Utils.missingValue(), 1000, 0}));
    assertTrainTheSame(Samples.mixed(), more);
  }

  @Test
  void sparseRowsEqualDenseOnes() throws Exception {
    Instances sparse = new Instances(Samples.mixed(), 0);
    Samples.mixed().forEach(row -> sparse.add(new SparseInstance(row)));
    assertArrayEquals(
        Samples.fitAndPredict(new PyHNB(), Samples.mixed()),
        Samples.fitAndPredict(new PyHNB(), sparse),
        1e-12);
  }

  @ParameterizedTest
  @CsvSource({"0, 1", "1e-9, 2e-9", "-1e308, 1"})
  void numbersOfAnyScaleAreBinned(String low, String high) throws Exception {
    String[] rows = {low + ",x", low + ",x", "0,x", high + ",y", high + ",y"};
    Instances data =
        Samples.arff("@attribute a real", "@attribute c {x,y}", "@data", String.join("\n", rows));
    PyHNB model = Samples.trained(new PyHNB(), data);
    assertEquals(0, model.classifyInstance(data.get(0)));
    assertEquals(1, model.classifyInstance(data.get(4)));
  }

  @Test
  void skippedGapsAndUndeclaredLabelsLeaveThePrior() throws Exception {
    PyHNB model = new PyHNB();
    model.setMissing(AbstractPyClassifier.Missing.SKIP);
    model.buildClassifier(
        Samples.arff("@attribute a {p,q}", "@attribute c {x,y}", "@data", "p,x", "p,x", "q,y"));
    Instances later =
        Samples.arff("@attribute a {p,q,new}", "@attribute c {x,y}", "@data", "?,?", "new,?");
    assertArrayEquals(new double[] {.6, .4, .6, .4}, Samples.predictions(model, later), 1e-12);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "-B ten | -B must be a whole number, not 'ten'",
        "-B 1 | bins must be from 2 to 1000, not 1",
        "-missing drop | -missing must be IMPUTE or SKIP",
        "-max-table-mb -1 | max_table_mb must be a number, at least 0",
        "-max-table-mb 0 | values), 'size' (",
        "-binning mdl -B 4 | mdl finds its own number of bins",
        "-select jim | unknown selection method 'jim'",
      })
  void badOptionsAreRefused(String flags, String message) {
    PyHNB model = new PyHNB();
    WekaException refusal =
        assertThrows(
            WekaException.class,
            () -> {
              model.setOptions(Utils.splitOptions(flags));
              model.buildClassifier(Samples.mixed());
            });
    Samples.assertContains(refusal.getMessage(), message);
  }

  @Test
  void skewedNumbersAreToldApartUnlessEqualWidthsAreAskedFor() throws Exception {
    Instances data = Samples.arff("@attribute a real", "@attribute c {x,y}", "@data", "1e9,y");
    for (int value = 0; value < 100; value++) {
      data.add(new DenseInstance(1, new double[] {value, value / 50}));
    }
    PyHNB model = Samples.trained(new PyHNB(), data);
    assertEquals(0, model.classifyInstance(data.get(1)));
    Samples.assertContains(model.toString(), " to 49.5 ");
    model.setBins(10);
    assertEquals(1, Samples.trained(model, data).classifyInstance(data.get(1)));
  }

  @Test
  void selectedModelReadsOnlyItsAttributes() throws Exception {
    PyHNB model = new PyHNB();
    model.setOptions(Utils.splitOptions("-select ig -select-top 1"));
    Instances data = Samples.mixed();
    String text = Samples.trained(model, data).toString();
    assertEquals(1, text.lines().filter(line -> line.contains("<-")).count(), text);
  }

  @Test
  void trainingTimeCountsPythons() throws Exception {
    PyScorecard slow = new PyScorecard();
    long before = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    slow.buildClassifier(Samples.mixed());
    long inJava = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - before;
    assertTrue(slow.getMeasure(slow.enumerateMeasures().nextElement()) > inJava / 1e9);
  }

  @Test
  void absentFlagsReturnToTheirDefaults() throws Exception {
    PyHNB model = new PyHNB();
    model.setOptions(Utils.splitOptions("-B 3 -smoothing weka"));
    model.setOptions(new String[0]);
    assertArrayEquals(new PyHNB().getOptions(), model.getOptions());
  }

  @Test
  void failedFitLeavesNoEarlierModel() throws Exception {
    Instances data = Samples.mixed();
    PyHNB model = Samples.trained(new PyHNB(), data);
    data.get(0).setWeight(-1);
    Exception refusal = assertThrows(WekaException.class, () -> model.buildClassifier(data));
    Samples.assertContains(refusal.getMessage(), "the weight of row 1 holds -1");
    assertThrows(WekaException.class, () -> model.distributionForInstance(data.get(0)));
  }

  @Test
  void threadsMayShareOneModel() throws Exception {
    Instances data = Samples.mixed();
    PyHNB model = Samples.trained(new PyHNB(), data);
    double[] expected = Samples.predictions(model, data);
    List<FutureTask<double[]>> tasks = new ArrayList<>();
    while (tasks.size() < 8) {
      tasks.add(new FutureTask<>(() -> Samples.predictions(model, data)));
    }
    tasks.forEach(task -> new Thread(task).start());
    for (FutureTask<double[]> task : tasks) {
      assertArrayEquals(expected, task.get());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"study.exp", "study.xml"})
  void savedExperimentGivesTheCrossValidatedCount(String name, @TempDir Path folder)
      throws Exception {
    Instances data = Samples.mixed();
    data.setClassIndex(4);
    PyHNB classifier = new PyHNB();
    classifier.setOptions(Utils.splitOptions("-missing skip -smoothing weka"));
    Experiment.write(folder.resolve(name).toString(), experiment(classifier, data, folder));
    Experiment experiment = Experiment.read(folder.resolve(name).toString());
    experiment.initialize();
    experiment.runExperiment();
    experiment.postProcess();
    Instances results = DataSource.read(folder.resolve("results.arff").toString());
    Evaluation evaluation = new Evaluation(data);
    evaluation.crossValidateModel(classifier, data, 10, new Random(1));
    int correct = results.attribute("Number_correct").index();
    assertEquals(evaluation.correct(), Utils.sum(results.attributeToDoubleArray(correct)));
    Samples.assertContains(results.toString(), "-smoothing WEKA");
  }

  private static Experiment experiment(Classifier classifier, Instances data, Path folder)
      throws IOException {
    ClassifierSplitEvaluator evaluator = new ClassifierSplitEvaluator();
    evaluator.setClassifier(classifier);
    CrossValidationResultProducer producer = new CrossValidationResultProducer();
    producer.setSplitEvaluator(evaluator);
    InstancesResultListener listener = new InstancesResultListener();
    listener.setOutputFile(folder.resolve("results.arff").toFile());
    DefaultListModel<File> files = new DefaultListModel<>();
    files.addElement(Files.writeString(folder.resolve("data.arff"), data.toString()).toFile());
    Experiment experiment = new Experiment();
    experiment.setResultProducer(producer);
    experiment.setResultListener(listener);
    experiment.setDatasets(files);
    experiment.setRunUpper(1);
    // Weka cannot read its XML back while these are null.
    experiment.setPropertyPath(new PropertyNode[0]);
    experiment.setPropertyArray(new Classifier[0]);
    return experiment;
  }

  private static void assertTrainTheSame(Instances expected, Instances actual) throws Exception {
    assertArrayEquals(
        Samples.predictions(Samples.trained(new PyHNB(), expected), Samples.mixed()),
        Samples.predictions(Samples.trained(new PyHNB(), actual), Samples.mixed()),
        1e-12);
  }
}
