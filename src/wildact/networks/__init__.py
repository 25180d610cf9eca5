"""Pretrained networks, from the optional extra."""
