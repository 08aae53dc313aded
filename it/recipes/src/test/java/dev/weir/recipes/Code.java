package dev.weir.recipes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** Compiles Java blocks into a folder, in the package {@code com.example}. */
record Code(Path folder) {
  /** A block that is one method, ready to be called. */
  interface Call {
    Object with(Object... arguments) throws Exception;
  }

  private static final Pattern CLASS = Pattern.compile("(?m)^(?:public )?class (\\w+)");
  private static final String IMPORTS =
      """
      dev.weir.* dev.weir.control.* dev.weir.servlet.* jakarta.servlet.* jakarta.servlet.http.*
      java.io.* java.net.http.* java.net.http.HttpResponse.* java.util.* java.util.concurrent.*
      org.springframework.boot.web.servlet.* org.springframework.context.annotation.*
      org.springframework.security.config.annotation.web.builders.*
      org.springframework.security.config.annotation.web.configuration.*
      org.springframework.security.web.*
      """;

  /** Compiles a block that is a class, and returns the class's name. */
  String type(String block, String... moreImports) throws IOException {
    Matcher name = CLASS.matcher(block);
    assertThat(name.find()).as("a class in %s", block).isTrue();
    String imports =
        Stream.concat(Pattern.compile("\\s+").splitAsStream(IMPORTS), Stream.of(moreImports))
            .collect(joining("; import ", "import ", ";\n"));
    Path source = Files.createDirectories(folder).resolve(name.group(1) + ".java");
    Files.writeString(source, "package com.example; " + imports + block);
    var errors = new ByteArrayOutputStream();
    String[] arguments = {
      "-proc:none", "-parameters", "-Xlint:deprecation", "-Werror", "-d", "" + folder, "" + source
    };
    int status = ToolProvider.getSystemJavaCompiler().run(null, null, errors, arguments);
    assertThat(status).as(errors.toString(UTF_8)).isZero();
    return "com.example." + name.group(1);
  }

  Call method(String block, String... moreImports) throws Exception {
    String name = type("public class Recipe {" + block + "}", moreImports);
    Class<?> type = loader().loadClass(name);
    Object instance = type.getConstructor().newInstance();
    Method method =
        Stream.of(type.getDeclaredMethods()).filter(m -> !m.isSynthetic()).findAny().orElseThrow();
    method.setAccessible(true);
    return arguments -> method.invoke(instance, arguments);
  }

  ClassLoader loader() throws IOException {
    return new URLClassLoader(new URL[] {folder.toUri().toURL()}, Code.class.getClassLoader());
  }
}
