package weka.classifiers.bayes;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import weka.classifiers.AbstractClassifier;
import weka.core.AdditionalMeasureProducer;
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
import wekahnb.options.ByAttribute;
import wekahnb.options.Flags;
import wekahnb.tree.Tree;

/**
 * A classifier that Python's weka_hnb trains and Java scores. An option is a field whose getter
 * carries {@link weka.core.OptionMetadata}. Saved models hold the fields by name, so never rename
 * one, nor move it to another class.
 */
public abstract class AbstractPyBase extends AbstractClassifier
    implements AdditionalMeasureProducer, WeightedInstancesHandler {
  private static final long serialVersionUID = 1L;
  private static final String TRAINING_TIME = "measureTrainingTime";

  private String select = "";
  private int selectTop;
  private transient Model model;
  private transient double trainingSeconds;

  AbstractPyBase() {}

  abstract String summary();

  /** The learner and its options, as a study writes them: {@code hnb:smoothing=weka}. */
  abstract String learnerText() throws Exception;

  /** What Python must know besides: the module's {@code folder}, or what is {@code unknown}. */
  Tree extras() {
    return new Tree();
  }

  /** The description in the options dialog. */
  public String globalInfo() {
    String paper =
        this instanceof TechnicalInformationHandler
            ? "\n\nFor more information, see:\n\n"
                + ((TechnicalInformationHandler) this).getTechnicalInformation()
            : "";
    return summary()
        + "\n\nTraining runs in Python's weka_hnb package. A trained model needs no Python."
        + " Weka's CPU time leaves out Python's; the additional measure " + TRAINING_TIME
        + " has the CPU seconds of both."
        + paper;
  }

  @OptionMetadata(
      displayName = "select",
      description = "Learn from the attributes that this method selects, such as auto, cmim or"
          + " cfs; see PyAttributeEval (by default, from all).",
      commandLineParamName = "select",
      commandLineParamSynopsis = "-select <method>")
  public String getSelect() {
    return select == null ? "" : select; // earlier saved models have no such field
  }

  public void setSelect(String select) {
    this.select = select;
  }

  @OptionMetadata(
      displayName = "selectTop",
      description = "The number of attributes to select. With 0, the fewest that cross-validate"
          + " as well as the best (default 0).",
      commandLineParamName = "select-top",
      commandLineParamSynopsis = "-select-top <number>")
  public int getSelectTop() {
    return selectTop;
  }

  public void setSelectTop(int selectTop) {
    this.selectTop = selectTop;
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
    getCapabilities().testWithFail(data);
    String learner = learnerText();
    if (!getSelect().isBlank()) {
      learner += (learner.contains(":") ? "," : ":") + "select=" + ByAttribute.text(select);
    }
    if (selectTop != 0) {
      learner += (learner.contains(":") ? "," : ":") + "select_top=" + selectTop;
    }
    Tree options = extras().with("decimals", new int[] {Math.max(0, getNumDecimalPlaces())});
    Training training = Training.of(learner, options, data);
    model = training.model();
    trainingSeconds = training.seconds();
  }

  @Override
  public Enumeration<String> enumerateMeasures() {
    return Collections.enumeration(List.of(TRAINING_TIME));
  }

  @Override
  public double getMeasure(String name) {
    if (!TRAINING_TIME.equalsIgnoreCase(name)) {
      throw new IllegalArgumentException(name + " is not a measure of " + getClass().getName());
    }
    return trainingSeconds;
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

  /** A direct subclass saves the model after its own fields, which is where format 1 has it. */
  void writeWithModel(ObjectOutputStream out) throws IOException {
    out.defaultWriteObject();
    out.writeBoolean(model != null);
    if (model != null) {
      model.write(out);
    }
  }

  void readWithModel(ObjectInputStream in) throws IOException, ClassNotFoundException {
    in.defaultReadObject();
    model = in.readBoolean() ? Model.read(in) : null;
  }
}
