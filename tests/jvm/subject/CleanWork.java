package subject;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.zip.Deflater;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.xxhash.StreamingXXHash32;
import net.jpountz.xxhash.XXHashFactory;
import org.xerial.snappy.Snappy;

/** Work that keeps the JVM and three real JNI libraries busy, and leaks nothing. */
final class CleanWork {
  private static final List<Work> KINDS =
      Arrays.asList(
          CleanWork::compile,
          CleanWork::makeGarbage,
          CleanWork::loadClasses,
          CleanWork::usePool,
          CleanWork::zip,
          CleanWork::useChannels,
          CleanWork::query,
          CleanWork::useSnappy,
          CleanWork::useLz4,
          CleanWork::useOwnLibrary);

  private CleanWork() {}

  private interface Work {
    void run(int seed) throws Exception;
  }

  static void run(int number) throws Exception {
    KINDS.get(number % KINDS.size()).run(number / KINDS.size());
  }

  private static void require(boolean holds) {
    if (!holds) {
      throw new AssertionError("the work gave a wrong result");
    }
  }

  private static byte[] text(int seed) {
    StringBuilder text = new StringBuilder();
    new Random(seed).ints(2000 + 100 * seed, 0, 100).forEach(word -> text.append(word).append(' '));
    return text.toString().getBytes(StandardCharsets.UTF_8);
  }

  private static void compile(int seed) throws Exception {
    int[] sorted = new Random(seed).ints(20_000).sorted().toArray();
    require(IntStream.range(1, sorted.length).allMatch(at -> sorted[at - 1] <= sorted[at]));
    require(new String(text(seed), StandardCharsets.UTF_8).replaceAll("\\d+", "").trim().isEmpty());
    require(MessageDigest.getInstance("SHA-256").digest(text(seed)).length == 32);
  }

  private static void makeGarbage(int seed) {
    byte[][] ring = new byte[64][];
    for (int index = 0; index < 2000; index++) {
      ring[index % ring.length] = new byte[4096 + seed];
    }
    if (seed % 5 == 0) {
      System.gc();
    }
  }

  private static void loadClasses(int seed) throws Exception {
    for (int copy = 0; copy <= seed % 4; copy++) {
      require(Growth.loadPlugin() != Growth.Plugin.class);
    }
  }

  private static void usePool(int seed) throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(2 + seed % 3);
    List<Future<?>> results = new ArrayList<>();
    for (int task = 0; task < 8; task++) {
      results.add(pool.submit(() -> Snappy.compress(text(seed))));
    }
    for (Future<?> result : results) {
      result.get();
    }
    pool.shutdown();
  }

  private static void zip(int seed) throws Exception {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(packed)) {
      out.write(text(seed));
    }
    try (GZIPInputStream in = new GZIPInputStream(new ByteArrayInputStream(packed.toByteArray()))) {
      byte[] unpacked = new byte[text(seed).length];
      new DataInputStream(in).readFully(unpacked);
      require(Arrays.equals(unpacked, text(seed)));
    }
    new Deflater().setInput(text(seed)); // Left to its Cleaner.
  }

  private static void useChannels(int seed) throws Exception {
    Path file = Files.write(Files.createTempFile("clean-work", null), text(seed));
    Pipe pipe = Pipe.open();
    try (FileChannel channel = FileChannel.open(file);
        Selector selector = Selector.open();
        Pipe.SinkChannel sink = pipe.sink();
        Pipe.SourceChannel source = pipe.source()) {
      sink.write(channel.map(FileChannel.MapMode.READ_ONLY, 0, 100));
      source.configureBlocking(false).register(selector, SelectionKey.OP_READ);
      require(selector.select() == 1 && source.read(ByteBuffer.allocateDirect(4096)) == 100);
    } finally {
      Files.delete(file);
    }
  }

  private static void query(int seed) throws Exception {
    try (Connection connection = DriverManager.getConnection("jdbc:sqlite::memory:");
        Statement statement = connection.createStatement()) {
      statement.execute("create table words (id integer primary key, word text)");
      String command = "insert into words values (?, ?)";
      try (PreparedStatement insert = connection.prepareStatement(command)) {
        for (int id = 0; id < 50 + seed; id++) {
          insert.setInt(1, id);
          insert.setString(2, "word " + id);
          insert.executeUpdate();
        }
      }
      try (ResultSet rows = statement.executeQuery("select count(*) from words")) {
        require(rows.next() && rows.getInt(1) == 50 + seed);
      }
    }
  }

  private static void useSnappy(int seed) throws Exception {
    require(Arrays.equals(Snappy.uncompress(Snappy.compress(text(seed))), text(seed)));
  }

  private static void useLz4(int seed) {
    byte[] text = text(seed);
    LZ4Factory lz4 = LZ4Factory.nativeInstance();
    byte[] packed = lz4.highCompressor().compress(text);
    require(Arrays.equals(lz4.fastDecompressor().decompress(packed, text.length), text));
    try (StreamingXXHash32 hash = XXHashFactory.nativeInstance().newStreamingHash32(seed)) {
      hash.update(text, 0, text.length);
    }
  }

  private static void useOwnLibrary(int seed) {
    Scenarios.giveAllBack();
    Scenarios.detachThreads();
    if (seed % 5 == 0) {
      Scenarios.holdInField();
    }
  }
}
