/**
 * Parsing the classifiers' command-line flags.
 *
 * <p>Internal: public only for the classifiers in {@code weka.classifiers.bayes}.
 */
package wekahnb.options;
