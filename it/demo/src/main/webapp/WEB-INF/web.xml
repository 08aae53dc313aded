<?xml version="1.0" encoding="UTF-8"?>
<web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="https://jakarta.ee/xml/ns/jakartaee https://jakarta.ee/xml/ns/jakartaee/web-app_6_0.xsd"
         version="6.0">

  <!-- With no init-params, the filter reads /WEB-INF/weir.yaml. -->
  <filter>
    <filter-name>weir</filter-name>
    <filter-class>dev.weir.servlet.WeirFilter</filter-class>
    <async-supported>true</async-supported>
  </filter>
  <filter-mapping>
    <filter-name>weir</filter-name>
    <url-pattern>/*</url-pattern>
  </filter-mapping>

  <servlet>
    <servlet-name>shop</servlet-name>
    <servlet-class>dev.weir.demo.ShopServlet</servlet-class>
  </servlet>
  <servlet-mapping>
    <servlet-name>shop</servlet-name>
    <url-pattern>/api/*</url-pattern>
  </servlet-mapping>

  <servlet>
    <servlet-name>rules</servlet-name>
    <servlet-class>dev.weir.demo.RulesServlet</servlet-class>
  </servlet>
  <servlet-mapping>
    <servlet-name>rules</servlet-name>
    <url-pattern>/rules</url-pattern>
  </servlet-mapping>
</web-app>
