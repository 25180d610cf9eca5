"""The shape of config.yaml, one module a section. The values live in that file alone."""
