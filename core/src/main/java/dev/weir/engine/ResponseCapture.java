package dev.weir.engine;

import dev.weir.cache.PendingEntry;
import dev.weir.cache.WithdrawalCheck;
import dev.weir.http.Reply;
import dev.weir.http.Request;
import dev.weir.spi.Outcome;
import dev.weir.spi.ResponseListener.Head;
import dev.weir.spi.ResponseListener.Response;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Follows a response for the caches and files of the rules that were decided at one front end. A
 * good response is copied and cached, one that says its page is gone drops the cached page, and a
 * failure is replaced. All of it happens at that front end, so that a replay passes the same
 * filters as the copied bytes had ahead of them.
 */
final class ResponseCapture {
  private interface Step {
    void run() throws IOException;
  }

  private final ResponseTracker tracker;
  private final List<HttpAppliedRule> rules = new ArrayList<>(0);
  private final List<WithdrawalCheck> checks = new ArrayList<>(0);
  private final List<PendingEntry> copies = new ArrayList<>(0);
  private final AtomicBoolean hasBodyEnded = new AtomicBoolean();

  /** Takes the status of a request that writes, which may drop pages. */
  volatile @Nullable IntConsumer pendingWrite;

  private volatile @Nullable Response response;
  private volatile int checkedStatus;
  private volatile boolean hasSoughtReply;
  private volatile boolean isReplaced;
  private boolean isClosed;

  /** The answer to a refusal further in, which comes here as a bare 503. */
  private volatile @Nullable Reply replay;

  /** Takes the text of all writers to the copy. */
  private @Nullable Writer encoder;

  ResponseCapture(ResponseTracker tracker) {
    this.tracker = tracker;
  }

  void add(HttpAppliedRule rule) {
    rules.add(rule);
    if (rule.cacheLookup == null || tracker.exchange().isDegraded()) {
      return;
    }
    WithdrawalCheck check = rule.cacheLookup.withdrawalCheck();
    if (check == null) {
      return;
    }
    if (checks.isEmpty()) {
      tracker.onEnd(this::end);
    }
    checks.add(check);
    PendingEntry copy = rule.cacheLookup.startEntry();
    if (copy != null) {
      copies.add(copy);
    }
  }

  boolean takeReplay(HttpAppliedRule rule, Reply replay) {
    boolean isOwn = rules.contains(rule);
    if (isOwn) {
      this.replay = replay;
    }
    return isOwn;
  }

  boolean isEmpty() {
    return rules.isEmpty() && pendingWrite == null;
  }

  boolean isCopying() {
    for (int i = 0; i < copies.size(); i++) {
      if (!copies.get(i).isOver()) {
        return true;
      }
    }
    return false;
  }

  void recheckCaller(Request request) {
    for (int i = 0; i < checks.size(); i++) {
      checks.get(i).recheckCaller(request);
    }
  }

  /** Drops what the head withdraws, and spares the copying of a body that it rules out. */
  void onHead(Response response) {
    this.response = response;
    if (isEmpty() || isReplaced || response.status() == checkedStatus) {
      return;
    }
    int status = response.status();
    checkedStatus = status;
    if (status != 200) {
      checkStatus(status);
      discard(null);
    } else if (!checks.isEmpty()) {
      Head head = response.head();
      checkHead(head);
      copies.forEach(copy -> copy.check(head));
    }
    IntConsumer pendingWrite = this.pendingWrite;
    if (pendingWrite != null) {
      pendingWrite.accept(status);
    }
  }

  private void checkStatus(int status) {
    if (isOfApplication()) {
      checks.forEach(check -> check.onResponse(status));
    }
  }

  private void checkHead(Head head) {
    if (isOfApplication()) {
      checks.forEach(check -> check.onResponse(head));
    }
  }

  /** Not if Weir has made the answer, or had the application make it cheaply. */
  private boolean isOfApplication() {
    return tracker.exchange().reply() == null && !tracker.exchange().isDegraded();
  }

  /** After any failure the copy is discarded: an application may catch it, and end as usual. */
  private void pass(Step step) throws IOException {
    try {
      step.run();
    } catch (IOException | RuntimeException e) {
      discard(null);
      throw e;
    }
  }

  OutputStream copy(OutputStream out) {
    return new Copies() {
      /**
       * Copies first: a non-blocking write may bring on the next, or the end, on another thread.
       */
      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        if (!isClosed) {
          super.write(bytes, offset, length);
        }
        pass(() -> out.write(bytes, offset, length));
      }

      @Override
      public void flush() throws IOException {
        pass(out::flush);
      }

      @Override
      public void close() throws IOException {
        pass(out::close);
        isClosed = true;
      }
    };
  }

  /** The server's writer shows no bytes, so this encodes the text a second time. */
  Writer copy(Writer out, String charset) {
    return new Writer() {
      @Override
      public void write(char[] text, int offset, int length) throws IOException {
        pass(() -> out.write(text, offset, length));
        if (!isClosed && isCopying()) {
          encoder(charset).write(text, offset, length);
        }
      }

      @Override
      public void flush() throws IOException {
        pass(out::flush);
      }

      @Override
      public void close() throws IOException {
        pass(out::close);
        isClosed = true;
      }
    };
  }

  private Writer encoder(String charset) throws IOException {
    if (encoder == null) {
      encoder = new OutputStreamWriter(new Copies(), charset);
    }
    return encoder;
  }

  private void closeEncoder() {
    try {
      if (encoder != null) {
        encoder.close();
      }
    } catch (IOException e) {
      discard(null);
    }
    encoder = null;
  }

  /** Writes to the copies alone. */
  private class Copies extends OutputStream {
    @Override
    public void write(int b) throws IOException {
      write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      Objects.checkFromIndexSize(offset, length, bytes.length);
      copies.forEach(copy -> copy.write(bytes, offset, length));
    }
  }

  void restart() {
    closeEncoder();
    checkedStatus = 0;
    copies.forEach(PendingEntry::restart);
  }

  void discard(@Nullable String reason) {
    copies.forEach(copy -> copy.abandon(reason));
  }

  /** Filters in front may still change the head that is to be cached. */
  void onBodyEnd() {
    Response response = this.response;
    if (!checks.isEmpty() && response != null && !hasBodyEnded.getAndSet(true)) {
      closeEncoder();
      copies.forEach(PendingEntry::awaitHead);
      response.whenFinal(this::complete);
    }
  }

  /** The copy is no good if a front end further in saw the body break off. */
  private void complete(Head head) {
    if (!isOfApplication() || tracker.isCutShort()) {
      discard(null);
    }
    checkHead(head);
    copies.forEach(copy -> copy.complete(head));
  }

  /** A denial that is thrown becomes a 401, a 403 or a redirect in a filter further out. */
  private void end(Outcome outcome) {
    if (outcome.status() == 200) {
      Completion.run(this::onBodyEnd);
    }
    copies.forEach(PendingEntry::requestEnded);
    checkStatus(isDenial(outcome) ? 403 : outcome.status());
  }

  private static boolean isDenial(Outcome outcome) {
    Throwable thrown = outcome.thrown();
    return thrown != null && Outcome.hasCause(thrown, FailureClassifier::isDenial);
  }

  /** Null too if the failure is Weir's own reply. */
  @Nullable Reply replyTo(Outcome failure) {
    discard(null);
    Reply replay = this.replay;
    if (replay != null && !isReplaced) {
      isReplaced = true;
      tracker.exchange().replaceReply(replay);
      return replay;
    }
    if (hasSoughtReply
        || tracker.exchange().reply() != null
        || tracker.blamesCaller()
        || FailureClassifier.isCallersDoing(failure)) {
      return null;
    }
    hasSoughtReply = true;
    if (isDenial(failure)) {
      return null;
    }
    for (HttpAppliedRule rule : rules) {
      if (rule.cacheLookup != null) {
        rule.cacheLookup.fail(Math.max(failure.status(), 500));
      }
      Reply reply = rule.replyToFailure(failure.thrown());
      if (reply != null) {
        isReplaced = true;
        tracker.replace(failure, reply);
        return reply;
      }
    }
    return null;
  }
}
