"""Every Parquet schema, one module for each family of artifacts."""
