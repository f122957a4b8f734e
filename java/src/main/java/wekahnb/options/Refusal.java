package wekahnb.options;

import weka.core.WekaException;

/** A fault that the user can put right. With no stack trace, Weka's command line prints a line. */
public final class Refusal extends WekaException {
  private static final long serialVersionUID = 1L;

  public Refusal(String message) {
    super(message);
    setStackTrace(new StackTraceElement[0]);
  }

  @Override
  public String toString() {
    return getMessage();
  }
}
