"""The offline report, with its tables and figures."""
