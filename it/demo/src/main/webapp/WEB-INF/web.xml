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
    <servlet-name>twins</servlet-name>
    <servlet-class>dev.weir.demo.TwinsServlet</servlet-class>
  </servlet>
  <servlet-mapping>
    <servlet-name>twins</servlet-name>
    <url-pattern>/twins/*</url-pattern>
  </servlet-mapping>

  <servlet>
    <servlet-name>rest</servlet-name>
    <servlet-class>org.glassfish.jersey.servlet.ServletContainer</servlet-class>
    <init-param>
      <param-name>jersey.config.server.provider.classnames</param-name>
      <param-value>dev.weir.demo.Reviews</param-value>
    </init-param>
    <init-param>
      <param-name>jersey.config.server.wadl.disableWadl</param-name>
      <param-value>true</param-value>
    </init-param>
    <load-on-startup>1</load-on-startup>
  </servlet>
  <servlet-mapping>
    <servlet-name>rest</servlet-name>
    <url-pattern>/rest/*</url-pattern>
  </servlet-mapping>

  <servlet>
    <servlet-name>rules</servlet-name>
    <servlet-class>dev.weir.demo.RulesServlet</servlet-class>
  </servlet>
  <servlet-mapping>
    <servlet-name>rules</servlet-name>
    <url-pattern>/rules</url-pattern>
  </servlet-mapping>

  <!-- The page shows this token, as the demo listens on loopback only. A real shop writes ${WEIR_TOKEN}. -->
  <servlet>
    <servlet-name>console</servlet-name>
    <servlet-class>dev.weir.console.ConsoleServlet</servlet-class>
    <init-param>
      <param-name>token</param-name>
      <param-value>weir-demo-console</param-value>
    </init-param>
    <load-on-startup>2</load-on-startup>
  </servlet>
  <servlet-mapping>
    <servlet-name>console</servlet-name>
    <url-pattern>/weir/*</url-pattern>
  </servlet-mapping>
</web-app>
