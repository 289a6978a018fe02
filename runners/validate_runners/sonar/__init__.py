"""SonarQube analyses."""
