"""The version of the package, which the build reads too."""

VERSION = "3.0.0"
