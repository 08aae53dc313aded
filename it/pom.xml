<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.weir</groupId>
    <artifactId>weir-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>weir-it</artifactId>
  <name>Weir from outside</name>
  <description>Container tests, the demo and the benchmarks. Nothing here is published.</description>
  <packaging>pom</packaging>

  <modules>
    <!-- First, so that mvn -Pdemo starts it without building the others. -->
    <module>demo</module>
    <module>test-app</module>
    <module>runtimes</module>
    <module>containers</module>
    <module>recipes</module>
    <module>benchmarks</module>
    <module>stress</module>
  </modules>

  <properties>
    <tomcat10.version>10.1.55</tomcat10.version>
    <maven.antrun.skip>true</maven.antrun.skip>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
  </properties>

  <profiles>
    <!-- mvn verify -Pmatrix: every Jakarta REST runtime, and not only Jersey 3.1; and the containers' distributions. -->
    <profile>
      <id>matrix</id>
      <modules>
        <module>runtimes/jersey-4</module>
        <module>runtimes/resteasy-6</module>
        <module>runtimes/resteasy-7</module>
        <module>runtimes/resteasy-undertow</module>
        <module>runtimes/cxf-4.1</module>
        <module>runtimes/cxf-4.2</module>
        <module>runtimes/matrix</module>
        <module>install</module>
      </modules>
    </profile>
  </profiles>
</project>
