/**
 * The shapes of {@code weka_hnb.scoring}, which is where each is defined.
 *
 * <p>Internal: public only for the classifiers in {@code weka.classifiers.bayes}.
 */
package wekahnb.scoring;
