"""The release, which reports and saved analyses name."""

VERSION = "0.1.0"
