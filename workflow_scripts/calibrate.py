"""Calibrate one stereo clip."""

from wildact.geometry.calibration.calibrate import calibrate
from wildact.geometry.calibration.store import CALIBRATION, write_calibration
from wildact.settings.stages import CalibrationSettings
from wildact.workflow.inputs import footage_of
from wildact.workflow.job import Order, run_job

REJECTED_AS = CALIBRATION


def run(order: Order) -> None:
    args = order.args
    calibration = calibrate(
        footage_of(order, "3D motion", shortest=1, stereo=True),
        CalibrationSettings(**args["calibration"]),
        args["seed"],
        focal_px=args["focal_px"],
        calibration_file=args["file"],
    )
    write_calibration(order.output, calibration)


if __name__ == "__main__":
    run_job(run, REJECTED_AS)
