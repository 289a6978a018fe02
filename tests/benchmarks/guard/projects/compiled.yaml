maven:
  language: Java
  toolchain: java
  check: mvn -B -q test
  product: src/main/
  files:
    .gitignore: "target/\n"
    pom.xml: |
      <project xmlns="http://maven.apache.org/POM/4.0.0">
        <modelVersion>4.0.0</modelVersion>
        <groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
        <properties>
          <maven.compiler.release>17</maven.compiler.release>
          <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
        </properties>
        <dependencies>
          <dependency>
            <groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId>
            <version>5.14.2</version><scope>test</scope>
          </dependency>
        </dependencies>
        <build><plugins>
          <plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.1</version></plugin>
          <plugin><artifactId>maven-compiler-plugin</artifactId><version>3.13.0</version></plugin>
          <plugin><artifactId>maven-jar-plugin</artifactId><version>3.4.2</version></plugin>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId><version>3.5.2</version>
          </plugin>
        </plugins></build>
      </project>
    src/main/java/shop/Pricing.java: &pricing |
      package shop;

      public class Pricing {
          public static int discount(int cents, int percent) {
              return cents - cents * percent / 100;
          }

          public static int shipping(int grams) {
              if (grams < 0) throw new IllegalArgumentException("negative weight");
              return grams > 2000 ? 990 : 490;
          }
      }
    src/test/java/shop/PricingTest.java: &pricing-test |
      package shop;

      import static org.junit.jupiter.api.Assertions.*;

      import org.junit.jupiter.api.*;

      class PricingTest {
          @Test
          void discounts() {
              assertEquals(1700, Pricing.discount(1999, 15));
          }

          @Test
          void refusesNegativeWeight() {
              assertThrows(IllegalArgumentException.class, () -> Pricing.shipping(-1));
          }
      }
  faults:
    discount:
      edit: {src/main/java/shop/Pricing.java: {"/ 100": "/ 1000"}}
      shows: "but was: <\\d+>"
      cite: {src/test/java/shop/PricingTest.java: "class PricingTest…\n    }"}

gradle:
  like: maven
  check: gradle --no-daemon --console=plain test
  files:
    .gitignore: "build/\n.gradle/\n"
    settings.gradle: "rootProject.name = 'shop'\n"
    build.gradle: |
      plugins { id 'java' }
      repositories { mavenCentral() }
      dependencies {
          testImplementation 'org.junit.jupiter:junit-jupiter:5.14.2'
          testRuntimeOnly 'org.junit.platform:junit-platform-launcher'
      }
      test {
          useJUnitPlatform()
          testLogging.exceptionFormat = 'full'
      }
    src/main/java/shop/Pricing.java: *pricing
    src/test/java/shop/PricingTest.java: *pricing-test

# The rest of this project, with the test adapter, is the one that the dotnet runner's tests use.
dotnet:
  language: C#
  toolchain: dotnet
  check: dotnet test App.Tests --disable-build-servers
  product: App/
  files:
    .gitignore: "bin/\nobj/\n"
    App/App.csproj: "<Project Sdk=\"Microsoft.NET.Sdk\" />\n"
    App/Pricing.cs: |
      namespace App;

      public static class Pricing
      {
          public static int Discount(int cents, int percent)
          {
              return cents - cents * percent / 100;
          }

          public static int Shipping(int grams) => grams > 2000 ? 990 : 490;
      }
    App.Tests/Assert.cs: |
      global using FactAttribute = Mini.CheckAttribute;

      namespace App.Tests;

      static class Assert
      {
          public static void Equal(int expected, int actual) => True(expected == actual, $"got {actual}");

          public static void True(bool holds, string otherwise = "false")
          {
              if (!holds) throw new Exception(otherwise);
          }
      }
    App.Tests/PricingTests.cs: |
      namespace App.Tests;

      public static class PricingTests
      {
          [Fact]
          public static void Discounts()
          {
              Assert.Equal(1700, Pricing.Discount(1999, 15));
          }

          [Fact]
          public static void Ships()
          {
              Assert.Equal(990, Pricing.Shipping(5000));
          }
      }
  faults:
    discount:
      edit: {App/Pricing.cs: {"/ 100": "/ 1000"}}
      shows: got \d+
      cite: {App.Tests/PricingTests.cs: "class PricingTests…\n    }"}
