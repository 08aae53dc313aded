package dev.weir.it.http;

abstract class BodyKeysSpec {}
