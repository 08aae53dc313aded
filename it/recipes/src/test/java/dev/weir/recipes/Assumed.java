package dev.weir.recipes;

import dev.weir.Weir;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.websocket.server.ServerEndpointConfig;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import redis.clients.jedis.UnifiedJedis;

/** The names that the manual's Java blocks use without declaring them. */
public abstract class Assumed {
  public interface Order {}

  public interface Receipt {}

  public interface Price {}

  public interface Product {}

  public interface Feed {}

  public static class OriginChecker extends ServerEndpointConfig.Configurator {}

  /** Any service of the reader's. */
  public interface Service {
    Receipt charge(Order order);

    Price fetch(String id);

    CompletableFuture<Price> fetchAsync(String id);

    List<Product> first(int count);

    String ofApiKey(String key);
  }

  protected Weir weir;
  protected UnifiedJedis jedis;
  protected MeterRegistry registry;
  protected Order order;
  protected String id;
  protected String phone;
  protected Service bank;
  protected Service prices;
  protected Service products;
  protected Service tenants;

  protected abstract Price lastKnown(String id);
}
