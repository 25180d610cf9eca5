"""Tiny pictures of a chunk, by which its copies are found."""

from wildact.video.thumbnails import THUMBNAILS, take_thumbnails, write_thumbnails
from wildact.workflow.order import Order

REJECTED_AS = THUMBNAILS


def run(order: Order) -> None:
    write_thumbnails(order.output, take_thumbnails(order.chunk()))
