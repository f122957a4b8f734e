/**
 * Plain nested data and its bytes, for the worker's pipes and for saved models.
 *
 * <p>Internal: public only for the classifiers in {@code weka.classifiers.bayes}.
 */
package wekahnb.tree;
