package wekahnb.model;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.InvalidObjectException;
import java.util.List;
import java.util.stream.Collectors;
import weka.core.Instance;
import weka.core.WekaException;
import wekahnb.scoring.Fitted;
import wekahnb.tree.Tree;
import wekahnb.tree.TreeCodec;

/**
 * Columns and fitted tables. It is saved as a tree of plain data, so that a saved model depends on
 * none of the internal classes and can name no program.
 */
public final class Model {
  /** Raise it when older plugins could misread a saved model, and go on reading earlier ones. */
  private static final int FORMAT = 1;

  private final Tree saved;
  private final Column target;
  private final List<Column> columns;
  private final Fitted fitted;

  private Model(Tree saved) {
    this.saved = saved;
    target = new Column(saved.tree("class"));
    columns =
        saved.list("columns", Tree.class).stream().map(Column::new).collect(Collectors.toList());
    fitted = new Fitted(saved.tree("fitted"));
  }

  static Model of(String learner, Column target, List<Column> columns, Tree fitted) {
    return new Model(
        new Tree()
            .with("learner", learner)
            .with("class", target.saved())
            .with("columns", columns.stream().map(Column::saved).collect(Collectors.toList()))
            .with("fitted", fitted));
  }

  public static Model read(DataInput in) throws IOException {
    int format = in.readInt();
    if (format > FORMAT) {
      throw new InvalidObjectException(
          "This model has format " + format + ", but this weka_hnb plugin reads up to " + FORMAT
              + ". Upgrade weka_hnb, then run \"python -m weka_hnb plugin install\".");
    }
    try {
      return new Model(TreeCodec.read(in));
    } catch (IllegalArgumentException | ClassCastException | IndexOutOfBoundsException e) {
      throw new IOException("This model is damaged (" + e.getMessage() + "). Train it again.", e);
    }
  }

  public void write(DataOutput out) throws IOException {
    out.writeInt(FORMAT);
    TreeCodec.write(out, saved);
  }

  public double[] probabilities(Instance row) {
    int[] codes = new int[columns.size()];
    for (int i = 0; i < codes.length; i++) {
      codes[i] = columns.get(i).code(row);
    }
    return fitted.probabilities(codes);
  }

  /** What was learned, for people to read. */
  public String text(int decimals) {
    return new ModelText(this, decimals).text();
  }

  /** The hidden parents or else the network, in XML BIF. */
  public String graph() throws WekaException {
    return structure().has("parent_weights") ? HiddenParentGraph.of(this) : NetworkGraph.of(this);
  }

  String learner() {
    return saved.text("learner");
  }

  Column target() {
    return target;
  }

  List<Column> columns() {
    return columns;
  }

  Tree form() {
    return saved.tree("fitted").tree("form");
  }

  /** Its keys are listed in {@code weka_hnb.learners.fitted}. */
  Tree structure() {
    return saved.tree("fitted").tree("structure");
  }
}
