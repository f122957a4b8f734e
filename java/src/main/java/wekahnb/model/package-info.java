/**
 * A trained model: encoding Weka's rows, and showing what was learned.
 *
 * <p>Internal: public only for the classifiers in {@code weka.classifiers.bayes}.
 */
package wekahnb.model;
