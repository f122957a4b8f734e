package weka.classifiers.bayes;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import weka.classifiers.AbstractClassifier;
import weka.core.Capabilities;
import weka.core.Capabilities.Capability;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.OptionMetadata;
import weka.core.TechnicalInformationHandler;
import weka.core.WeightedInstancesHandler;
import weka.core.WekaException;
import wekahnb.model.Model;
import wekahnb.model.Training;
import wekahnb.options.Flags;

/**
 * A classifier that Python's weka_hnb trains and Java scores. A subclass names its learner and
 * adds that learner's options. Saved models hold the fields by name, so never rename one.
 */
public abstract class AbstractPyClassifier extends AbstractClassifier
    implements TechnicalInformationHandler, WeightedInstancesHandler {
  private static final long serialVersionUID = 1L;
  private static final int MOST_BINS = 1000;

  /** What a missing value means. */
  public enum Missing { IMPUTE, SKIP }

  private int bins = 10;
  private Missing missing = Missing.IMPUTE;
  private int maxTableMb = 1024;
  private transient Model model;

  AbstractPyClassifier() {}

  /** The learner's name in {@code weka_hnb.learners.registry}. */
  abstract String learner();

  /** The learner's own options, by their names in Python. */
  Map<String, Object> learnerOptions() {
    return Map.of();
  }

  abstract String summary();

  /** The description in the options dialog. */
  public String globalInfo() {
    return summary()
        + "\n\nTraining runs in Python's weka_hnb package. A trained model needs no Python."
        + "\n\nFor more information, see:\n\n" + getTechnicalInformation();
  }

  @OptionMetadata(
      displayName = "bins",
      description = "The number of equal-width bins for each numeric attribute (default 10).",
      commandLineParamName = "B",
      commandLineParamSynopsis = "-B <number>")
  public int getBins() {
    return bins;
  }

  public void setBins(int bins) {
    this.bins = bins;
  }

  @OptionMetadata(
      displayName = "missing",
      description = "IMPUTE fills in the training mode or mean; with SKIP,"
          + " a missing value gives no evidence (default IMPUTE).",
      commandLineParamName = "missing",
      commandLineParamSynopsis = "-missing <IMPUTE|SKIP>")
  public Missing getMissing() {
    return missing;
  }

  public void setMissing(Missing missing) {
    this.missing = missing;
  }

  @OptionMetadata(
      displayName = "maxTableMb",
      description = "Refuse data whose counts would take more megabytes than this (default 1024).",
      commandLineParamName = "max-table-mb",
      commandLineParamSynopsis = "-max-table-mb <number>")
  public int getMaxTableMb() {
    return maxTableMb;
  }

  public void setMaxTableMb(int maxTableMb) {
    this.maxTableMb = maxTableMb;
  }

  @Override
  public void setOptions(String[] options) throws Exception {
    Flags.apply(options, this);
    super.setOptions(options);
  }

  @Override
  public Capabilities getCapabilities() {
    Capabilities capabilities = super.getCapabilities();
    capabilities.disableAll();
    capabilities.enable(Capability.NOMINAL_ATTRIBUTES);
    capabilities.enable(Capability.NUMERIC_ATTRIBUTES);
    capabilities.enable(Capability.DATE_ATTRIBUTES);
    capabilities.enable(Capability.MISSING_VALUES);
    capabilities.enable(Capability.NOMINAL_CLASS);
    capabilities.enable(Capability.MISSING_CLASS_VALUES);
    capabilities.setMinimumNumberInstances(0);
    return capabilities;
  }

  @Override
  public void buildClassifier(Instances data) throws Exception {
    model = null;
    // Not in the setter, which the dialog calls on every keystroke.
    if (bins < 2 || bins > MOST_BINS) {
      throw new WekaException("bins must be from 2 to " + MOST_BINS + ", not " + bins + ".");
    }
    getCapabilities().testWithFail(data);
    model = Training.train(learnerWithOptions(), data, bins);
  }

  @Override
  public double[] distributionForInstance(Instance row) throws WekaException {
    return model().probabilities(row);
  }

  @Override
  public String toString() {
    String name = getClass().getSimpleName();
    if (model == null) {
      return name + ": No model built yet.";
    }
    return name + "\n" + "=".repeat(name.length()) + "\n\n" + model.text(getNumDecimalPlaces());
  }

  Model model() throws WekaException {
    if (model == null) {
      throw new WekaException(toString());
    }
    return model;
  }

  private String learnerWithOptions() {
    Map<String, Object> options = new TreeMap<>(learnerOptions());
    options.put("missing", missing);
    options.put("max_table_mb", maxTableMb);
    return options.entrySet().stream()
        .map(option -> option.toString().toLowerCase(Locale.ROOT))
        .collect(Collectors.joining(",", learner() + ":", ""));
  }

  private void writeObject(ObjectOutputStream out) throws IOException {
    out.defaultWriteObject();
    out.writeBoolean(model != null);
    if (model != null) {
      model.write(out);
    }
  }

  private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
    in.defaultReadObject();
    model = in.readBoolean() ? Model.read(in) : null;
  }
}
