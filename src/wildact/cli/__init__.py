"""The `wildact` command."""
