"""The names of the Sonar scanner and of its settings file."""

TOOL = "sonar-scanner"
PROGRAMS = (TOOL, "node_modules/.bin/sonar", "sonar")
INSTALL = "npm install --global @sonar/scan"
PROPERTIES = "sonar-project.properties"
