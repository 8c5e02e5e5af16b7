<?xml version="1.0" encoding="UTF-8"?>
<!-- See CMakeLists.txt for how to run this. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId>
  <artifactId>jni-junit</artifactId>
  <version>1</version>

  <properties>
    <leakgatePrefix>/usr/local</leakgatePrefix>
    <leakgateLibrary>${leakgatePrefix}/lib/libleakgate.so</leakgateLibrary>
    <!-- JaCoCo and other plugins put their JVM options here. -->
    <argLine></argLine>
    <junitVersion>5.9.2</junitVersion>
    <surefireVersion>3.2.5</surefireVersion>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter-engine</artifactId>
      <version>${junitVersion}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.10.1</version>
      </plugin>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.3.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>${surefireVersion}</version>
        <configuration>
          <argLine>@{argLine} -agentpath:${leakgateLibrary} -Djava.library.path=${project.basedir}/build</argLine>
          <environmentVariables>
            <LD_PRELOAD>${leakgateLibrary}</LD_PRELOAD>
          </environmentVariables>
          <additionalClasspathElements>
            <element>${leakgatePrefix}/share/java/leakgate-junit.jar</element>
          </additionalClasspathElements>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
