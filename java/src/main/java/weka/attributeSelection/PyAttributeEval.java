package weka.attributeSelection;

import java.util.Enumeration;
import weka.core.Capabilities;
import weka.core.Capabilities.Capability;
import weka.core.Instances;
import weka.core.Option;
import weka.core.OptionHandler;
import weka.core.OptionMetadata;
import weka.core.WeightedInstancesHandler;
import weka.core.WekaException;
import wekahnb.model.Training;
import wekahnb.options.Flags;
import wekahnb.options.Refusal;

/** The merits that one of weka_hnb's selection methods gives, for Weka's Ranker to sort. */
public final class PyAttributeEval extends ASEvaluation
    implements AttributeEvaluator, OptionHandler, WeightedInstancesHandler {
  private static final long serialVersionUID = 1L;

  private String method = "auto";
  private int searched = 100;
  private double[] merits;

  /** The description in the options dialog. */
  public String globalInfo() {
    return "Ranks attributes in Python's weka_hnb package, which cuts numbers for itself. Use it"
        + " with Ranker.\n\nig, gr, su, cs and rf judge each attribute alone, and give Weka's own"
        + " merits. auto, mrmr, jmi, cmim, fcbf and cfs take attributes one after another, and pass"
        + " over those that repeat the earlier ones. Their merits only state that order: from 1"
        + " down for the attributes taken, and 0 or less for the rest.";
  }

  @OptionMetadata(
      displayName = "method",
      description = "auto, mrmr, jmi, cmim, fcbf, cfs, ig, gr, su, cs or rf (default auto).",
      commandLineParamName = "method",
      commandLineParamSynopsis = "-method <name>")
  public String getMethod() {
    return method;
  }

  public void setMethod(String method) {
    this.method = method;
  }

  @OptionMetadata(
      displayName = "searched",
      description = "How many attributes auto, mrmr, jmi and cmim take one after another. The rest"
          + " follow by their merit at that point (default 100).",
      commandLineParamName = "searched",
      commandLineParamSynopsis = "-searched <number>")
  public int getSearched() {
    return searched;
  }

  public void setSearched(int searched) {
    this.searched = searched;
  }

  @Override
  public Enumeration<Option> listOptions() {
    return Option.listOptionsForClass(getClass()).elements();
  }

  @Override
  public String[] getOptions() {
    return Option.getOptions(this, getClass());
  }

  @Override
  public void setOptions(String[] options) throws Exception {
    Flags.apply(options, this);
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
  public void buildEvaluator(Instances data) throws Exception {
    merits = null;
    getCapabilities().testWithFail(data);
    if (searched < 1) {
      throw new Refusal("searched must be at least 1, not " + searched + ".");
    }
    merits = Training.merits(method.strip(), searched, data);
  }

  @Override
  public double evaluateAttribute(int attribute) throws WekaException {
    if (merits == null) {
      throw new WekaException(toString().strip());
    }
    return merits[attribute];
  }

  @Override
  public String toString() {
    return "\tPyAttributeEval" + (merits == null ? " is not built yet" : ": " + method) + "\n";
  }

  public static void main(String[] args) {
    runEvaluator(new PyAttributeEval(), args);
  }
}
