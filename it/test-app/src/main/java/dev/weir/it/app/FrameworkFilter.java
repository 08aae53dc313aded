package dev.weir.it.app;

import spark.servlet.SparkFilter;

/** An application's subclass of a filter that answers all requests. */
public final class FrameworkFilter extends SparkFilter {}
