package wekahnb.tree;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.StreamCorruptedException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class TreeCodecTest {
  @Test
  void writesTheDocumentedBytes() throws IOException {
    byte[] expected = {
      'T', 0, 0, 0, 1, 'S', 0, 0, 0, 1, 'k', 'L', 0, 0, 0, 2,
      'I', 0, 0, 0, 1, 0, 0, 1, 2, 'D', 0, 0, 0, 1, 64, 0, 0, 0, 0, 0, 0, 0,
    };
    Tree tree = new Tree().with("k", List.of(new int[] {258}, new double[] {2}));
    assertArrayEquals(expected, bytes(tree));
  }

  @Test
  void longArraysAndAccentsSurvive() throws IOException {
    int[] ints = new Random(1).ints(20_001).toArray();
    double[] doubles = new Random(1).doubles(20_001).toArray();
    Tree inner = new Tree().with("größe", "été");
    Tree tree = read(bytes(new Tree().with("i", ints).with("d", doubles).with("t", inner)));
    assertArrayEquals(ints, tree.ints("i"));
    assertArrayEquals(doubles, tree.doubles("d"));
    assertEquals("été", tree.tree("t").text("größe"));
  }

  @Test
  void brokenBytesAreRefused() throws IOException {
    byte[] whole = bytes(new Tree().with("i", new int[3]));
    assertThrows(EOFException.class, () -> read(Arrays.copyOf(whole, whole.length - 1)));
    assertThrows(StreamCorruptedException.class, () -> read(new byte[] {'h', 'e', 'l', 'l', 'o'}));
  }

  @Test
  void endlessNestingIsRefused() {
    byte[] nested = ("T\0\0\0\1".repeat(100_000)).getBytes(StandardCharsets.US_ASCII);
    assertThrows(StreamCorruptedException.class, () -> read(nested));
  }

  private static byte[] bytes(Tree tree) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    TreeCodec.write(new DataOutputStream(out), tree);
    return out.toByteArray();
  }

  private static Tree read(byte[] bytes) throws IOException {
    return TreeCodec.read(new DataInputStream(new ByteArrayInputStream(bytes)));
  }
}
