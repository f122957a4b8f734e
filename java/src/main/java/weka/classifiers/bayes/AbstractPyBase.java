package weka.classifiers.bayes;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import weka.classifiers.AbstractClassifier;
import weka.core.Capabilities;
import weka.core.Capabilities.Capability;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.TechnicalInformationHandler;
import weka.core.WeightedInstancesHandler;
import weka.core.WekaException;
import wekahnb.model.Model;
import wekahnb.options.Flags;

/**
 * A classifier that Python's weka_hnb trains and Java scores. An option is a field whose getter
 * carries {@link weka.core.OptionMetadata}. Saved models hold the fields by name, so never rename
 * one, nor move it to another class.
 */
public abstract class AbstractPyBase extends AbstractClassifier
    implements WeightedInstancesHandler {
  private static final long serialVersionUID = 1L;

  private transient Model model;

  AbstractPyBase() {}

  abstract String summary();

  abstract Model train(Instances data) throws Exception;

  /** The description in the options dialog. */
  public String globalInfo() {
    String paper =
        this instanceof TechnicalInformationHandler
            ? "\n\nFor more information, see:\n\n"
                + ((TechnicalInformationHandler) this).getTechnicalInformation()
            : "";
    return summary()
        + "\n\nTraining runs in Python's weka_hnb package. A trained model needs no Python."
        + paper;
  }

  @Override
  public void setOptions(String[] options) throws Exception {
    Flags.apply(options, this);
    super.setOptions(options);
  }

  @Override
  public String[] getOptions() {
    return Flags.withoutUnused(super.getOptions(), this);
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
    model = train(data);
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
