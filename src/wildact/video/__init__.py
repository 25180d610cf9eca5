"""The one reading layer: every stage gets its frames here."""
