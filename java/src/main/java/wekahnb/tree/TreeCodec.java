package wekahnb.tree;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.StreamCorruptedException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The bytes of a tree, as {@code weka_hnb.plugin.wire} defines them. */
public final class TreeCodec {
  // Arrays pass in pieces, so that a large table is never held twice.
  private static final int PIECE = 8192;
  private static final int DEEPEST = 32;

  private TreeCodec() {}

  public static void write(DataOutput out, Tree tree) throws IOException {
    writeValue(out, tree);
  }

  public static Tree read(DataInput in) throws IOException {
    expect(in.readByte() == 'T');
    return readTree(in, readLength(in), 0);
  }

  private static void writeValue(DataOutput out, Object value) throws IOException {
    if (value instanceof String) {
      byte[] bytes = ((String) value).getBytes(StandardCharsets.UTF_8);
      writeHead(out, 'S', bytes.length);
      out.write(bytes);
    } else if (value instanceof int[]) {
      int[] ints = (int[]) value;
      writeHead(out, 'I', ints.length);
      writePieces(out, ints.length, Integer.BYTES, (b, at, n) -> b.asIntBuffer().put(ints, at, n));
    } else if (value instanceof double[]) {
      double[] doubles = (double[]) value;
      writeHead(out, 'D', doubles.length);
      writePieces(
          out, doubles.length, Double.BYTES, (b, at, n) -> b.asDoubleBuffer().put(doubles, at, n));
    } else if (value instanceof List) {
      writeHead(out, 'L', ((List<?>) value).size());
      for (Object item : (List<?>) value) {
        writeValue(out, item);
      }
    } else {
      Map<String, Object> values = ((Tree) value).values();
      writeHead(out, 'T', values.size());
      for (Map.Entry<String, Object> entry : values.entrySet()) {
        writeValue(out, entry.getKey());
        writeValue(out, entry.getValue());
      }
    }
  }

  private static Object readValue(DataInput in, int depth) throws IOException {
    expect(depth <= DEEPEST);
    byte tag = in.readByte();
    int length = readLength(in);
    switch (tag) {
      case 'S':
        byte[] bytes = new byte[length];
        in.readFully(bytes);
        return new String(bytes, StandardCharsets.UTF_8);
      case 'I':
        int[] ints = new int[length];
        readPieces(in, length, Integer.BYTES, (b, at, n) -> b.asIntBuffer().get(ints, at, n));
        return ints;
      case 'D':
        double[] doubles = new double[length];
        readPieces(in, length, Double.BYTES, (b, at, n) -> b.asDoubleBuffer().get(doubles, at, n));
        return doubles;
      case 'L':
        List<Object> items = new ArrayList<>();
        while (items.size() < length) {
          items.add(readValue(in, depth + 1));
        }
        return items;
      default:
        expect(tag == 'T');
        return readTree(in, length, depth);
    }
  }

  private static Tree readTree(DataInput in, int length, int depth) throws IOException {
    Tree tree = new Tree();
    for (int i = 0; i < length; i++) {
      Object key = readValue(in, depth + 1);
      expect(key instanceof String);
      tree.with((String) key, readValue(in, depth + 1));
    }
    return tree;
  }

  private static void writeHead(DataOutput out, char tag, int length) throws IOException {
    out.writeByte(tag);
    out.writeInt(length);
  }

  private static int readLength(DataInput in) throws IOException {
    int length = in.readInt();
    expect(length >= 0);
    return length;
  }

  private static void writePieces(DataOutput out, int length, int width, Copier toBytes)
      throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(Math.min(length, PIECE) * width);
    for (int at = 0; at < length; at += PIECE) {
      int count = Math.min(PIECE, length - at);
      toBytes.copy(bytes, at, count);
      out.write(bytes.array(), 0, count * width);
    }
  }

  private static void readPieces(DataInput in, int length, int width, Copier fromBytes)
      throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(Math.min(length, PIECE) * width);
    for (int at = 0; at < length; at += PIECE) {
      int count = Math.min(PIECE, length - at);
      in.readFully(bytes.array(), 0, count * width);
      fromBytes.copy(bytes, at, count);
    }
  }

  private static void expect(boolean holds) throws StreamCorruptedException {
    if (!holds) {
      throw new StreamCorruptedException("the data is garbled");
    }
  }

  private interface Copier {
    void copy(ByteBuffer bytes, int at, int count);
  }
}
