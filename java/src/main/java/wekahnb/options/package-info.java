/**
 * The classifiers' options: from Weka's flags to Python's text, and refusing bad ones.
 *
 * <p>Internal: public only for the classifiers in {@code weka.classifiers.bayes}.
 */
package wekahnb.options;
