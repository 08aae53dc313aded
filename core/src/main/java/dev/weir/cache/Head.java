package dev.weir.cache;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * All of a response but its body.
 *
 * @param length the body's length as the application has declared it, or -1
 * @param all the lines of a header, whoever set them
 * @param own the headers that were set behind Weir. Those from in front belong to this one request,
 *     and a replay gets its own
 */
public record Head(
    int status,
    @Nullable String contentType,
    long length,
    Function<String, Collection<String>> all,
    List<Map.Entry<String, String>> own) {}
