package wekahnb.bridge;

import java.io.IOException;
import java.io.StreamTokenizer;
import java.io.StringReader;
import java.util.ArrayList;
import weka.core.Attribute;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.converters.ArffLoader.ArffReader;

/** ARFF text as Weka's own reader takes it, with the column named in each complaint. */
public final class ArffFile {
  private ArffFile() {}

  /** Reads the text, or throws an exception whose message names the line. */
  public static Columns read(String text) throws IOException {
    return new Columns(new Reader(text).readAll());
  }

  /** Has no field initializers, since the parent's constructor already calls the overrides. */
  private static final class Reader extends ArffReader {
    private int column;
    private boolean sparse;

    Reader(String text) throws IOException {
      super(new StringReader(text), 0, true);
    }

    Instances readAll() throws IOException {
      Instances rows = getStructure();
      for (Instance row = readInstance(rows); row != null; row = readInstance(rows)) {
        rows.add(row);
      }
      return rows;
    }

    @Override
    protected ArrayList<Attribute> parseAttribute(ArrayList<Attribute> known)
        throws IOException {
      int line = getLineNo();
      try {
        return super.parseAttribute(known);
      } catch (IllegalArgumentException e) {
        throw new IOException("line " + line + ": " + e.getMessage(), e);
      }
    }

    @Override
    protected Instance getInstanceFull(boolean flag) throws IOException {
      column = 0;
      sparse = false;
      return super.getInstanceFull(flag);
    }

    @Override
    protected Instance getInstanceSparse(boolean flag) throws IOException {
      sparse = true;
      return super.getInstanceSparse(flag);
    }

    @Override
    protected void getIndex() throws IOException {
      column = -1;
      super.getIndex();
      if (m_Tokenizer.sval != null && m_Tokenizer.sval.matches("\\d{1,9}")) {
        column = Integer.parseInt(m_Tokenizer.sval);
      }
    }

    @Override
    protected void getNextToken() throws IOException {
      column += sparse ? 0 : 1;
      super.getNextToken();
    }

    /** Weka drops one surplus value, or a mistyped weight, in silence. */
    @Override
    protected double getInstanceWeight() throws IOException {
      column = -1;
      int next = m_Tokenizer.nextToken();
      m_Tokenizer.pushBack();
      boolean ended = next == StreamTokenizer.TT_EOL || next == StreamTokenizer.TT_EOF;
      if (!ended && next != '{') {
        errorMessage("more values than attributes");
      }
      double weight = super.getInstanceWeight();
      if (!ended && !(weight >= 0 && Double.isFinite(weight))) {
        errorMessage("a row's weight must be a number, 0 or more");
      }
      return weight;
    }

    @Override
    protected void errorMessage(String message) throws IOException {
      int line = getLineNo() - (m_Tokenizer.ttype == StreamTokenizer.TT_EOL ? 1 : 0);
      boolean inRow = m_Data != null && column >= 0 && column < m_Data.numAttributes();
      String where = inRow ? ", attribute '" + m_Data.attribute(column).name() + "'" : "";
      String what = m_Tokenizer.sval == null ? "" : " (read '" + m_Tokenizer.sval + "')";
      throw new IOException("line " + line + where + ": " + message + what);
    }
  }
}
