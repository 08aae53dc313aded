package dev.weir.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Objects;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Protocol.Command;

/** A Lua script, and the digest that Redis knows it by. */
final class Script {
  static final Script CHARGE = new Script(resource("charge.lua"));
  static final Script SHELF = new Script(resource("shelf.lua"));
  static final Script ROOM = new Script(resource("room.lua"));

  final byte[] source;
  private final byte[] sha;

  Script(byte[] source) {
    this.source = source;
    try {
      this.sha =
          HexFormat.of()
              .formatHex(MessageDigest.getInstance("SHA-1").digest(source))
              .getBytes(UTF_8);
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every Java runtime has SHA-1", e);
    }
  }

  /** The command that runs it where Redis knows it. */
  CommandArguments evalSha(ScriptRunner.Run run) {
    return command(Command.EVALSHA, sha, run);
  }

  /** The command that also makes it known. */
  CommandArguments eval(ScriptRunner.Run run) {
    return command(Command.EVAL, source, run);
  }

  private static CommandArguments command(Command name, byte[] script, ScriptRunner.Run run) {
    return new CommandArguments(name)
        .add(script)
        .add(run.keys().size())
        .keys(run.keys())
        .addObjects(run.arguments());
  }

  private static byte[] resource(String name) {
    try (InputStream in = Objects.requireNonNull(Script.class.getResourceAsStream(name), name)) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
