package dev.weir.servlet;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;

/** The writer of a {@link BackedResponse}. It encodes a second time for the copy. */
final class BackedWriter extends Writer {
  final PrintWriter target;
  final PrintWriter printer;
  private final BackedResponse response;

  BackedWriter(PrintWriter target, BackedResponse response) {
    this.target = target;
    this.response = response;
    this.printer =
        new Printer(this, target) {
          /** An application that hears of a lost client stops in the middle of its body. */
          @Override
          public boolean checkError() {
            boolean hasError =
                super.checkError() || (!response.isReplaced() && target.checkError());
            if (hasError) {
              response.backup().giveUp();
            }
            return hasError;
          }
        };
  }

  @Override
  public void write(int c) throws IOException {
    if (response.beforeOutput()) {
      target.write(c);
      if (response.wantsBytes()) {
        response.encoder().write(c);
      }
    }
  }

  @Override
  public void write(char[] text, int offset, int length) throws IOException {
    if (response.beforeOutput()) {
      target.write(text, offset, length);
      if (response.wantsBytes()) {
        response.encoder().write(text, offset, length);
      }
    }
  }

  @Override
  public void write(String text, int offset, int length) throws IOException {
    if (response.beforeOutput()) {
      target.write(text, offset, length);
      if (response.wantsBytes()) {
        response.encoder().write(text, offset, length);
      }
    }
  }

  @Override
  public void flush() throws IOException {
    if (response.beforeOutput()) {
      target.flush();
    }
  }

  @Override
  public void close() throws IOException {
    if (response.beforeOutput()) {
      target.close();
    }
    response.closed();
  }
}
