"""List each clip that was left out, with the cause."""

from wildact.model.rejections import rejected_table
from wildact.storage.artifact import read_header
from wildact.workflow.order import Order


def run(order: Order) -> None:
    rejected = dict(order.params.left_out)
    if order.input.spans:
        rejected |= read_header(order.input.spans).info["left_out"]
    files = order.by_clip(order.input.descriptors, order.input.regions)
    for folder, clip in order.params.clips:
        headers = (read_header(path) for paths in files[folder].values() for path in paths)
        if reasons := dict.fromkeys(header.rejected for header in headers if header.rejected):
            rejected[clip["id"]] = "; ".join(reasons)
    videos = {clip["id"]: clip["source"]["video"] for _, clip in order.params.clips}
    table = rejected_table(rejected, videos | order.params.videos)
    order.output.write(table.schema, [table])
