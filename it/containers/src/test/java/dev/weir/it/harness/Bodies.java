package dev.weir.it.harness;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.charset.Charset;

/** Bodies for a {@link Call}, which sends a byte for each character. */
public final class Bodies {
  public static final String FORM = "application/x-www-form-urlencoded";
  public static final String JSON = "application/json";
  public static final String MULTIPART = "multipart/form-data; boundary=b";
  public static final int LIMIT = 1 << 20;

  private Bodies() {}

  public static String encoded(String text, String charset) {
    return new String(text.getBytes(Charset.forName(charset)), ISO_8859_1);
  }

  /** A field named u, and a file. */
  public static String multipart(String user) {
    return """
        --b\r
        Content-Disposition: form-data; name="u"\r
        \r
        %s\r
        --b\r
        Content-Disposition: form-data; name="f"; filename="a b.txt"\r
        Content-Type: text/plain\r
        \r
        one\r
        two\r
        --b--\r
        """
        .formatted(user);
  }

  /** Sends the body in two chunks. */
  public static Call chunked(Call call, String type, String body) {
    int half = body.length() / 2;
    String chunks =
        "%x\r\n%s\r\n%x\r\n%s\r\n0\r\n\r\n"
            .formatted(half, body.substring(0, half), body.length() - half, body.substring(half));
    return new Call(call.server(), call.requestLine(), call.host(), call.headers(), chunks)
        .header("Content-Type", type)
        .header("Transfer-Encoding", "chunked");
  }
}
