<?xml version="1.0" encoding="UTF-8"?>
<!-- Gives this jar a name, for applications that list theirs in absolute-ordering. -->
<web-fragment xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0" metadata-complete="true">
  <name>weir_console</name>
</web-fragment>
