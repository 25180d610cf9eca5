"""The shape of config.yaml. The values live in that file alone."""
