package wekahnb.model;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InvalidObjectException;
import java.io.OutputStream;
import java.io.StreamCorruptedException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;
import weka.core.Instance;
import weka.core.WekaException;
import wekahnb.scoring.Fitted;
import wekahnb.tree.Tree;
import wekahnb.tree.TreeCodec;

/**
 * Columns and fitted tables. It is saved as a tree of plain data, so that a saved model depends on
 * none of the internal classes and reading it runs nothing.
 */
public final class Model {
  /** Raise it when older plugins could misread a saved model, and go on reading earlier ones. */
  private static final int FORMAT = 3;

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

  /** {@code trained} holds the learner's name, the text, the columns and the fitted tables. */
  static Model of(Column target, Tree trained) {
    return new Model(trained.with("class", target.saved()));
  }

  public static Model read(InputStream stream) throws IOException {
    CRC32 checksum = new CRC32();
    DataInputStream in = new DataInputStream(new CheckedInputStream(stream, checksum));
    int format = in.readInt();
    if (format > FORMAT) {
      throw new InvalidObjectException(
          "This model has format " + format + ", but this weka_hnb plugin reads up to " + FORMAT
              + ". Upgrade weka_hnb, then run \"python -m weka_hnb plugin install\".");
    }
    try {
      Tree saved = TreeCodec.read(in);
      // Format 1 has no checksum.
      if (format != 1 && checksum.getValue() != in.readLong()) {
        throw new StreamCorruptedException("its checksum differs");
      }
      return new Model(saved);
    } catch (EOFException e) {
      throw new IOException("This model is damaged (it ends early). Train it again.", e);
    } catch (StreamCorruptedException | RuntimeException e) {
      throw new IOException("This model is damaged (" + e.getMessage() + "). Train it again.", e);
    } catch (OutOfMemoryError e) {
      throw new IOException("This model is damaged, or needs a Weka with a larger -Xmx.", e);
    }
  }

  public void write(OutputStream stream) throws IOException {
    CRC32 checksum = new CRC32();
    DataOutputStream out = new DataOutputStream(new CheckedOutputStream(stream, checksum));
    out.writeInt(FORMAT);
    TreeCodec.write(out, saved);
    out.writeLong(checksum.getValue());
  }

  public double[] probabilities(Instance row) {
    int[] codes = new int[columns.size()];
    for (int i = 0; i < codes.length; i++) {
      codes[i] = columns.get(i).code(row);
    }
    return fitted.probabilities(codes);
  }

  /** What was learned, for people to read. The decimals of a later model were set in training. */
  public String text(int decimals) {
    return saved.has("text") ? saved.text("text") : new OldModelText(this, decimals).text();
  }

  /** The hidden parents or else the network, in XML BIF. */
  public String graph() throws WekaException {
    return structure().has("parent_weights") ? HiddenParentGraph.of(this) : NetworkGraph.of(this);
  }

  /** The text of an old card of whole points, or null for any other model. */
  String card() {
    return saved.has("card") ? saved.text("card") : null;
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

  /** Its keys are listed in {@code weka_hnb.scoring.fitted}. */
  Tree structure() {
    return saved.tree("fitted").tree("structure");
  }
}
