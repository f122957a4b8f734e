/**
 * Finding Python, and keeping the processes that fit the learners.
 *
 * <p>Internal: public only for the classifiers in {@code weka.classifiers.bayes}.
 */
package wekahnb.worker;
