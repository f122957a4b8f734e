package weka.classifiers.bayes;

import weka.core.OptionMetadata;
import weka.core.TechnicalInformation;
import wekahnb.options.Flags;

/** The k-dependence Bayesian classifier. */
public final class PyKDB extends AbstractPyNetwork {
  private static final long serialVersionUID = 1L;

  /** How counts become probabilities. */
  public enum Smoothing { LAPLACE, M_ESTIMATE }

  private int maxParents = 2;
  private Smoothing smoothing = Smoothing.LAPLACE;

  @Override
  String learner() {
    return "kdb";
  }

  @Override
  String summary() {
    return "The k-dependence Bayesian classifier. Besides the class, each attribute depends on"
        + " up to k of the attributes that say more about the class than it does.";
  }

  @Override
  public TechnicalInformation getTechnicalInformation() {
    return Papers.kdb();
  }

  @Flags.InPython("k")
  @OptionMetadata(
      displayName = "maxParents",
      description = "The most parents that an attribute has, besides the class (default 2).",
      commandLineParamName = "K",
      commandLineParamSynopsis = "-K <number>")
  public int getMaxParents() {
    return maxParents;
  }

  public void setMaxParents(int maxParents) {
    this.maxParents = maxParents;
  }

  @OptionMetadata(
      displayName = "smoothing",
      description = "LAPLACE adds 1 to each count; M_ESTIMATE shares 1 among the values (default"
          + " LAPLACE).",
      commandLineParamName = "smoothing",
      commandLineParamSynopsis = "-smoothing <LAPLACE|M_ESTIMATE>")
  public Smoothing getSmoothing() {
    return smoothing == null ? Smoothing.LAPLACE : smoothing; // earlier saved models lack it
  }

  public void setSmoothing(Smoothing smoothing) {
    this.smoothing = smoothing;
  }

  public static void main(String[] args) {
    runClassifier(new PyKDB(), args);
  }
}
