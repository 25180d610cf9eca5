# Hadfield, Lebeda and Bowden, ECCV 2014. docs/papers.md says how to run it.
paper: hadfield2014
run:
  - hof
  - motion3d_uncalibrated
  - motion3d
  - motion3d_unnormalised
  - motion3d_roll
  - motion3d_pitch
  - motion3d_pca
calibration: {method: paper, repetitions: 100, match_frames: 20}
interest_points: {detector: harris3.5d, per_frame: 20}
# Two departures. `keep` and 0 follow the text, and describe mostly the camera's motion and noise.
motion3d: {camera_motion: remove, min_speed: 0.02}
encodings:
  motion_words: {size: 40000, dimensions: null, whiten: true, position: 0, root: false, mirror: false}
classifiers:
  rbf_svm: {kernel: rbf}
