"""Calibrate one stereo clip."""

from wildact.geometry.calibration.calibrate import calibrate
from wildact.geometry.calibration.store import CALIBRATION, write_calibration
from wildact.settings.stages import CalibrationSettings
from wildact.workflow.order import Order

REJECTED_AS = CALIBRATION


def run(order: Order) -> None:
    params = order.params
    calibration = calibrate(
        order.footage("3D motion", stereo=True),
        CalibrationSettings(**params.calibration),
        params.seed,
        focal_px=params.focal_px,
        calibration_file=params.file,
    )
    write_calibration(order.output, calibration)
