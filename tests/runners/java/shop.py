"""A shop of four modules: `app` uses `core` and `model`, `extra` stands alone."""

CORE = "core/src/main/java/shop/Price.java"
CORE_TEST = "core/src/test/java/shop/PriceTest.java"
APP = "app/src/main/java/shop/app/Cart.java"
APP_TEST = "app/src/test/java/shop/app/CartTest.java"
EXTRA = "extra/src/main/java/shop/Price.java"
EXTRA_TEST = "extra/src/test/java/shop/PriceTest.java"
MODEL = "model/src/main/java/shop/model/Item.java"

PRICE = """\
package shop;

public class Price {
    public static int half(int cents) {
        return cents / 2;
    }
}
"""
PRICE_TEST = """\
package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class PriceTest {
    @Test
    void halves() {
        assertEquals(5, Price.half(10));
    }
}
"""
CART = """\
package shop.app;

public class Cart {
    public static int total() {
        return shop.Price.half(shop.model.Item.cents());
    }
}
"""
CART_TEST = """\
package shop.app;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.*;

class CartTest {
    @Nested
    class OnSale {
        @Test
        @DisplayName("costs half")
        void costsHalf() {
            assertEquals(4, Cart.total());
        }
    }
}
"""
ITEM = """\
package shop.model;

public class Item {
    public static int cents() {
        return 8;
    }
}
"""
SOURCES = {
    CORE: PRICE,
    CORE_TEST: PRICE_TEST,
    EXTRA: PRICE,
    EXTRA_TEST: PRICE_TEST,
    APP: CART,
    APP_TEST: CART_TEST,
    MODEL: ITEM,
}
MODULES = ("core", "model", "app", "extra")
JUNIT = "5.14.2"
CHECKSTYLE_RULES = """\
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
  "https://checkstyle.org/dtds/configuration_1_3.dtd">
<module name="Checker"><module name="TreeWalker"><module name="EmptyStatement"/></module></module>
"""
_VERSIONS = {"clean": "3.4.1", "resources": "3.3.1", "compiler": "3.13.0", "jar": "3.4.2"}
_VERSIONS |= {"gpg": "3.2.7"}
_VERSIONS |= {"surefire": "3.5.2", "failsafe": "3.5.2", "checkstyle": "3.6.0", "pmd": "3.28.0"}


def plugin(name, body=""):
    version = f"<version>{_VERSIONS[name]}</version>"
    return f"<plugin><artifactId>maven-{name}-plugin</artifactId>{version}{body}</plugin>"


def dependency(group, artifact, version, scope="compile"):
    return (
        f"<dependency><groupId>{group}</groupId><artifactId>{artifact}</artifactId>"
        f"<version>{version}</version><scope>{scope}</scope></dependency>"
    )


def root_pom(modules=MODULES, plugins=""):
    return f"""\
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>shop</groupId><artifactId>shop</artifactId><version>1-SNAPSHOT</version>
  <packaging>{"pom" if modules else "jar"}</packaging>
  <modules>{"".join(f"<module>{name}</module>" for name in modules)}</modules>
  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>
  <dependencies>{dependency("org.junit.jupiter", "junit-jupiter", JUNIT, "test")}</dependencies>
  <build>
    <pluginManagement><plugins>{"".join(map(plugin, _VERSIONS))}</plugins></pluginManagement>
    <plugins>{plugins}</plugins>
  </build>
</project>
"""


def module_pom(name, uses=(), plugins="", properties=""):
    used = "".join(dependency("shop", other, "${project.version}") for other in uses)
    return f"""\
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent><groupId>shop</groupId><artifactId>shop</artifactId><version>1-SNAPSHOT</version></parent>
  <artifactId>{name}</artifactId>
  <properties>{properties}</properties>
  <dependencies>{used}</dependencies>
  <build><plugins>{plugins}</plugins></build>
</project>
"""


MAVEN = {
    **SOURCES,
    "pom.xml": root_pom(),
    **{f"{name}/pom.xml": module_pom(name) for name in MODULES},
    "app/pom.xml": module_pom("app", ["core", "model"]),
}

GRADLE_ROOT = f"""\
subprojects {{
    apply plugin: 'java'
    repositories {{ mavenCentral() }}
    dependencies {{
        testImplementation 'org.junit.jupiter:junit-jupiter:{JUNIT}'
        testRuntimeOnly 'org.junit.platform:junit-platform-launcher'
    }}
    test {{ useJUnitPlatform() }}
}}
"""
GRADLE = {
    **SOURCES,
    "settings.gradle": "rootProject.name = 'shop'\ninclude 'core', 'model', 'app', 'extra'\n",
    "build.gradle": GRADLE_ROOT,
    "gradle.properties": (
        "org.gradle.caching=true\norg.gradle.configuration-cache=true\n"
        "org.gradle.configureondemand=true\n"
    ),
    "app/build.gradle": "dependencies { implementation project(':core'), project(':model') }\n",
}


def edited(source, old, new):
    assert old in source
    return source.replace(old, new)


def outcomes(result):
    return {test["id"]: test["outcome"] for test in result["tests"]}


def located(ran, check_id):
    """Each finding of one check, by its location."""
    return {found["location"]: found for found in ran.findings if found["id"] == check_id}
