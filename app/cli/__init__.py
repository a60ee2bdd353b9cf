"""The `taf` command."""
