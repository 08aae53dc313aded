<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.weir</groupId>
    <artifactId>weir-runtimes</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>weir-runtime-redis</artifactId>
  <name>What the Redis store adds to a WAR</name>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>dev.weir</groupId>
      <artifactId>weir-store-redis</artifactId>
      <exclusions>
        <!-- The front end has brought these. -->
        <exclusion>
          <groupId>dev.weir</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
