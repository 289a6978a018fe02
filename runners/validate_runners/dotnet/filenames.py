"""The endings of .NET project files and sources. Every run loads this module."""

PROJECT_ENDINGS = (".csproj", ".fsproj", ".vbproj")
SUFFIXES = (".cs", ".fs", ".vb")
