package dev.weir.it.http;

abstract class CacheSpec {}
