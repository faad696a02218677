<?xml version="1.0" encoding="UTF-8"?>
<!-- Nextflow's own jars from Maven Central, a profile for each version. These two are the ones published there whole. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>asmaudit</groupId>
  <artifactId>nextflow-jars</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <dependencyManagement>
    <dependencies>
      <!-- The Groovy 4.0 that these versions name cannot read Java 25's classes. -->
      <dependency>
        <groupId>org.apache.groovy</groupId>
        <artifactId>groovy-bom</artifactId>
        <version>4.0.33</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <profiles>
    <profile>
      <id>24.10.0</id>
      <dependencies>
        <dependency>
          <groupId>io.nextflow</groupId>
          <artifactId>nextflow</artifactId>
          <version>24.10.0</version>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>25.04.4</id>
      <dependencies>
        <dependency>
          <groupId>io.nextflow</groupId>
          <artifactId>nextflow</artifactId>
          <version>25.04.4</version>
          <exclusions>
            <!-- Not on Maven Central, and only the Tower plugin uses it. -->
            <exclusion>
              <groupId>io.seqera</groupId>
              <artifactId>lib-trace</artifactId>
            </exclusion>
          </exclusions>
        </dependency>
        <!-- 25.04.4 of the parser is not on Maven Central. -->
        <dependency>
          <groupId>io.nextflow</groupId>
          <artifactId>nf-lang</artifactId>
          <version>25.04.0</version>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
