<?xml version="1.0" encoding="UTF-8"?>
<!-- The name by which an absolute-ordering lets this jar's initializer run. -->
<web-fragment xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0" metadata-complete="true">
  <name>weir_filter</name>
  <distributable/>
  <listener>
    <listener-class>dev.weir.servlet.FragmentListener</listener-class>
  </listener>
</web-fragment>
