package dev.weir.observe.internal;

import dev.weir.observe.Event;
import dev.weir.spi.ThrottledLog;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An application's event listeners. One that throws does not disturb the others. */
public final class Events {
  private final List<Consumer<Event>> listeners = new CopyOnWriteArrayList<>();
  private final ThrottledLog failure = new ThrottledLog();

  public void add(Consumer<Event> listener) {
    listeners.add(listener);
  }

  public void remove(Consumer<Event> listener) {
    listeners.remove(listener);
  }

  /** Whether an event is worth making. */
  public boolean hasListeners() {
    return !listeners.isEmpty();
  }

  public void publish(
      Event.Kind kind, @Nullable String rule, @Nullable String client, String detail) {
    var event = new Event(kind, rule, client, detail);
    for (Consumer<Event> listener : listeners) {
      try {
        listener.accept(event);
      } catch (Throwable e) {
        failure.threw("A listener of Weir's threw", e);
      }
    }
  }
}
