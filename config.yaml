# Every setting, with its default. Change one with `--config seed=1`, or several in a file of your
# own, given with `--configfile`, that holds only what differs. Paths are from the working folder.

# A sheet or a folder of class folders (docs/reference/data.md). With none, a demo set is rendered.
dataset: null
results: results
# Bouts, in a file or folder or a list of those (docs/recordings.md). With them, each clip of the data
# set is a long recording, and needs no label.
annotations: null
# A trained model. With one, the run labels the data set, which may be a list of videos, folders and
# sheets, and trains nothing. Clips are then described by the model's settings, not by those below.
model: null
# Search recordings for bouts with a model that was trained on clips.
timeline: false
# Folders with copies of the networks that it was trained with, for when those have moved.
network_copies: []
# How two views are packed in one file, for clips that do not say: side-by-side, half-side-by-side,
# top-bottom, half-top-bottom or multiview.
layout: null
# A sheet of true boxes (clip, frame, x, y, width, height). It is used for scoring only.
boxes: null
# The experiments to run and report. With none, all that fit the data.
run: []
seed: 0
# Folds of cross-validation, for a data set without a `split`.
folds: 5
# The length of the time bins in summary_by_time.
summary_seconds: 60
# The run fails if a greater share of the clips is rejected.
max_rejected_share: 0.5
# Whose published table the report shows beside the measured one. The presets set it.
paper: null
# Your own descriptors, usable in any experiment: `pose: features/{clip}.parquet`. `{stem}` is the
# name of the clip's video, without its ending.
own_features: {}

# An experiment is features, an encoding (one for all, or one each) and a classifier; a latent
# classifier also needs regions. `stereo_features` are added when the labelled clips are stereo.
# Training keeps those of the `optional_features` that the footage gives, and that help.
experiments:
  recommended: &recommended
    description: Tracks, 3D motion, subjects and poses, as far as each helps
    features: [tracks]
    stereo_features: [motion3d_upright]
    optional_features:
      [subject_movement, subject_close_up, keypoints, subject_turning, subject_bearing,
       subject_place, sided_tracks, dense_turned_tracks, scenery]
    encoding: &encoding
      tracks: fisher
      motion3d_upright: small_fisher
      network: mean
      subject_movement: ranges
      subject_close_up: looks
      keypoints: ranges
      subject_turning: ranges
      subject_bearing: ranges
      subject_place: ranges
      sided_tracks: sided
      dense_turned_tracks: thin_fisher
      scenery: still_fisher
    classifier: mixed_svm
    # The evidence is the subject, or the one of these regions, that speaks most for the label.
    evidence: {regions: [tubes, objectness]}
    # With annotations, this takes the place of all above. Without it, their features would be used.
    bouts: &bouts
      features: [turned_tracks, sparse_tracks]
      stereo_features: [motion3d_upright]
      optional_features:
        [subject_movement, subject_close_up, keypoints, subject_turning, subject_bearing,
         subject_place]
      encoding:
        <<: *encoding
        turned_tracks: steps
        sparse_tracks: placed_steps
        motion3d_upright: steps
      classifier: bouts
  pretrained:
    <<: *recommended
    description: The recommended features and a pretrained network's
    on_request: true
    features: [tracks, network]
    evidence: {regions: [tubes, objectness, people]}
    bouts: {<<: *bouts, features: [turned_tracks, sparse_tracks, network]}

  # Table 1 of Hadfield et al. 2014
  hof:
    description: 2D optical flow histograms
    features: [hof]
    encoding: motion_words
    classifier: rbf_svm
  motion3d_uncalibrated:
    description: 3D motion, with a generic calibration
    features: [motion3d_uncalibrated]
    encoding: motion_words
    classifier: rbf_svm
  motion3d_unnormalised:
    description: 3D motion, not normalised
    features: [motion3d_unnormalised]
    encoding: motion_words
    classifier: rbf_svm
  motion3d:
    description: 3D motion, normalised
    features: [motion3d]
    encoding: motion_words
    classifier: rbf_svm
  motion3d_roll:
    description: 3D motion, invariant to roll
    features: [motion3d_roll]
    encoding: motion_words
    classifier: rbf_svm
  motion3d_pitch:
    description: 3D motion, invariant to roll and pitch
    features: [motion3d_pitch]
    encoding: motion_words
    classifier: rbf_svm
  motion3d_pca:
    description: 3D motion, in its principal axes
    features: [motion3d_pca]
    encoding: motion_words
    classifier: rbf_svm

  # Table 1 of Shapovalova et al. 2012
  hog3d_svm:
    description: HOG3D words of the whole clip
    features: [hog3d]
    encoding: hog3d_words
    classifier: global
  hog3d_lsvm:
    description: HOG3D words, with a latent region
    features: [hog3d]
    encoding: hog3d_words
    regions: [objectness]
    classifier: lsvm
  hog3d_sclsvm:
    description: HOG3D words, with a latent region that is alike within a class
    features: [hog3d]
    encoding: hog3d_words
    regions: [objectness]
    classifier: sclsvm

  # The two papers joined
  motion3d_sclsvm:
    description: 3D motion words, with a latent region that is alike within a class
    features: [motion3d_pca]
    encoding: motion_words
    regions: [objectness]
    classifier: sclsvm

# A longer clip is cut into chunks of about this length, which run in parallel and resume one by one.
# null keeps every clip in one piece.
chunk_seconds: 60

# Recognition features are computed at this size and rate, whatever the source has.
working:
  # Pictures are scaled to this area, keeping their shape. Raise it if the actors are very small.
  pixels: 76800
  # Raise it for actions that are over in a few tenths of a second.
  fps: 15

# Stereo clips only. A clip's own `focal_px` or `calibration` in the sheet comes first.
calibration:
  # bundle: uses the rig's motion too, and gives an honest interval. paper: Hadfield's method alone.
  method: bundle
  # Repeats of the paper's estimate (it used 100). Under `bundle` they are only drawn in the report.
  repetitions: 10
  # SIFT matches are pooled over this many frames of a shot. Raise it for `paper`.
  match_frames: 2
  # For `bundle`: match halved pictures, where that finds enough. Each match is then placed exactly.
  quick_matches: true
  # The most frames looked at, up to 30 a second. A longer clip is sampled in four stretches.
  max_frames: 240
  # Larger pictures are scaled down to this area. Raise it for a sharp, distant scene.
  max_pixels: 720000
  # Points followed at once. More are slower and a little more exact.
  corners: 300
  # Where the footage does not fix the focal length, it is taken to lie between these with 90%
  # confidence, in picture diagonals: a 35 mm equivalent focal length divided by 43.
  prior_focal_low: 0.5
  prior_focal_high: 2.0
  # Reject a clip whose views move at different times.
  check_step: true

# 3D position and velocity in every frame of a stereo clip.
scene_flow:
  # Larger pictures are scaled down to this area. Raise it for small actors or a narrow baseline;
  # time and disk grow in proportion.
  max_pixels: 520000
  # Motion in depth is fitted over this long. Longer is less noisy, but blurs quick reversals.
  track_seconds: 0.23
  # With false, only the frames of the working rate get a field, which is all that the features
  # read. That nearly halves the time at 30 frames a second, and saves more with a faster camera.
  every_frame: true

# Where `hof` and the `motion3d` features are taken. Lengths here and below are in pictures: 1 is
# the side of a square of the picture's area.
interest_points:
  # dense: a grid over whatever moves. harris3.5d, harris4d: corners in grey level and depth, as in
  # Hadfield's paper; they also fire on the background when the camera moves.
  detector: dense
  # At most this many points a frame. Time and disk grow in proportion.
  per_frame: 100
  # For dense: the grid's spacing, and the least speed, in pictures a second, that counts as moving.
  spacing: 0.022
  min_speed: 0.04

# Hadfield's histograms of motion, and `hof`.
motion3d:
  # A region's side and duration. Make the side about half an actor's height.
  size: 0.2
  seconds: 0.47
  # spherical: bins of equal angle. equal_area: bins of equal area on the sphere.
  # printed: the paper's equation 7 as printed, which cannot tell a motion from its opposite.
  angles: spherical
  # `keep` leaves the camera's motion in, as the paper does. Use it if the camera is on the actor.
  camera_motion: remove
  # Anything slower, in pictures a second, is noise, which normalising would scale to unit length.
  min_speed: 0.02

# Dense HOG3D. A cuboid has 4 x 4 x 3 cells. Sizes are at the working size and rate.
hog3d:
  # The side of the smallest cuboid: about a third of an actor's height.
  smallest_px: 32
  # How many sizes, each 1.41 times the last.
  scales: 5
  # The frames in a cell, a third of a cuboid's length. Each entry adds a temporal scale.
  cell_frames: [2]
  # The steps between cuboids. Disk and time fall in proportion as they grow.
  stride_cells: 1
  stride_frames: 1
  # The speed, in pixels a second, that tilts an edge by 45 degrees. Lower it to stress motion.
  speed_px: 20
  # Remove the camera's own motion. Turn it off if a moving actor fills the picture.
  stabilise: true
  # The weight of what does not move. Raise it toward 1 if objects or places tell classes apart.
  still_weight: 0.3
  # Draw this share of the cuboids, in proportion to their motion; null keeps them all.
  sample_share: 0.4

# Candidate regions from objectness boxes, clustered by colour.
objectness:
  # The most candidates in a clip. Joint inference takes time in the square of this.
  regions: 50
  # Boxes are found at this rate and interpolated between. Raise it for fast actors.
  key_fps: 5
  # The best boxes kept in each of those frames: more is a lower objectness threshold.
  boxes: 60
  # No two of those overlap by more than this IoU. Lower it to spread them over the picture.
  box_overlap: 0.7
  # Objectness is multiplied by this power of a box's area. Raise it if the boxes are mere parts.
  size_power: 0
  # The share of a clip's boxes within mean shift's bandwidth. Lower gives more clusters.
  bandwidth_quantile: 0.01
  # How closely a region keeps to its cluster's colour, against the objectness of its boxes.
  colour_weight: 0.8
  # No two regions overlap by more than this mean IoU.
  region_overlap: 0.75
  # Prefer boxes around what moves. The paper does not.
  motion: true
  # Prefer upright boxes near the middle. Turn it off for fixed cameras or for animals.
  framing: true

# Features along short point tracks, the core of the `recommended` experiment. Pixels are those of
# the working size.
tracks: &tracks
  # The optical flow, from quickest to slowest: coarse, medium, brisk, sharp or fine.
  flow: brisk
  # Under a fixed camera, find flow only where the picture changes. Turn it off for faint subjects.
  skip_still: true
  # How long each point is followed. Raise it for slow movements.
  seconds: 0.4
  # Sides of the squares described around the points, in pixels. Each track takes one in turn.
  patches: [24, 36, 48, 60]
  # The most tracks for each second of video. Disk and encoding time grow in proportion.
  per_second: 1500
  # Points that move more slowly against the background, in pixels a second, are seldom chosen.
  min_speed: 7.5

# Fewer and longer ones, for long recordings. `turned_tracks` are these, each turned to one heading.
sparse_tracks: {<<: *tracks, seconds: 0.65, per_second: 150}

# Candidate regions that follow what moves against the background.
tubes:
  # Measure motion afresh, at these shares of the working area and rate. Else the tracks' is used.
  own_flow: false
  area: 0.5
  rate: 0.67
  # How many moving things to follow. Raise it for crowded scenes.
  actors: 2
  # Two things are apart where the motion between them falls to this share; 0 never parts them.
  valley: 0.35
  # For how many seconds a part that has stopped still counts. Each value gives its own tubes.
  memories: [0.1, 0.4]
  # Where a box ends, as a share of the motion at its centre. Lower values give larger boxes.
  thresholds: [0.05, 0.1, 0.2]

# The next two sections need the extra wildact[pretrained]. A model is a Hugging Face name or a folder.
network:
  # A video model (X-CLIP, VideoMAE) or an image model (DINOv2, CLIP, ViT).
  model: microsoft/xclip-base-patch32
  # A branch, tag or commit, and the digest that its files must have. A trained model holds both.
  revision: null
  digest: null
  # Scale pixels as the network's own preprocessing says. With false they run from 0 to 1.
  rescale: true
  # A clip is cut into equal windows of about this length, and each gives one embedding.
  window_seconds: 2.5
  # Pictures in a window, for an image model. A video model has its own number.
  frames: 4
  # Also embed a close-up of the main actor, as `people` finds them. It doubles the time.
  close_up: true
  # Seek that actor in the nearest frame that `people` sees anyway, and not in the window's middle.
  at_key_frames: true
  # auto is bfloat16 on a processor that has it, else float32. Fix it to match across machines.
  precision: auto

# Candidate regions that follow detected people.
people:
  # A detector of the DETR family.
  model: facebook/detr-resnet-50
  revision: null
  digest: null
  rescale: true
  # Any of the model's classes, such as dog, horse or bird.
  classes: [person]
  # The area of the pictures that it sees. Raise it if actors are under a quarter of the height.
  pixels: 150000
  # Time between the frames that it sees. Boxes are interpolated between them.
  interval_seconds: 0.4
  # Detections less sure than this are ignored.
  confidence: 0.3
  # The most regions kept for a clip.
  count: 8
  precision: auto

# How a clip's local features become one vector. Any feature works with any entry. Each channel of a
# feature (such as gradients or flow) gets a codebook of its own.
encodings:
  # Hadfield's bag of words.
  motion_words:
    # words: a histogram of nearest words. fisher: a Fisher vector, the most accurate.
    # mean: the average descriptor, for a network's embeddings.
    # ranges: the mean and the spread of each value, for measures such as speed.
    method: words
    # Words (up to 40000) or Gaussians. It is reduced, with a note, when features are too few.
    size: 1000
    # Keep at most this many principal components of each channel; null leaves it as it is.
    dimensions: 32
    # Measure distances in Mahalanobis' way, so that faint directions count as much as strong ones.
    whiten: true
    # Append x and y to each descriptor, each weighing this many average components.
    position: 0
    # The same for its time within the clip. Sums are then tied to that clip, so prefer `trend`.
    clip_time: 0
    # Sums are stored for time bins of this length, from which any span is pooled; null is one bin.
    bin_seconds: 0.5
    # Grids of [columns, rows, spans of time]. Each cell is encoded apart, and lengthens the vector.
    blocks: [[1, 1, 1], [1, 1, 2], [1, 3, 1]]
    # The weight of one more block, of how the features change from early to late; 0 leaves it out.
    trend: 0
    # The same for two more: how a frame's features differ from top to bottom, and from middle to side.
    layout: 0
    # Take square roots, so that a burst of one pattern does not drown the rest.
    root: true
    # Add each feature's mirror image, so that left and right are alike. `difference` subtracts it,
    # which leaves only what tells them apart.
    mirror: true
    # Use one feature in so many.
    every: 1
  # Shapovalova's bag of words.
  hog3d_words:
    method: words
    size: 4000
    dimensions: 40
    whiten: true
    position: 0
    blocks: [[1, 1, 1], [1, 3, 1]]
    root: true
    mirror: true
  fisher: &fisher
    method: fisher
    size: 64
    dimensions: 32
    whiten: true
    position: 1
    blocks: [[1, 1, 1]]
    trend: 0.5
    layout: 0.65
    root: true
    mirror: true
  # For a kind with fewer features in a clip.
  small_fisher: {<<: *fisher, size: 32, layout: 0}
  still_fisher: {<<: *fisher, size: 32, dimensions: 24, trend: 0, layout: 0}
  # For optional views of the tracks, which must cost little.
  thin_fisher: &thin_fisher {<<: *fisher, size: 8, dimensions: 16, position: 0, layout: 0, every: 7}
  sided: {<<: *thin_fisher, mirror: difference}
  # Small, because they are kept for every step of a recording. `bin_seconds` is that step.
  steps: &steps
    method: fisher
    size: 8
    dimensions: 16
    whiten: true
    position: 0
    bin_seconds: 0.2
    blocks: [[1, 1, 1]]
    root: true
    mirror: false
  # It keeps left from right, and one place from another.
  placed_steps: {<<: *steps, size: 4, position: 1}
  ranges: &ranges
    method: ranges
    size: 1
    dimensions: null
    whiten: false
    position: 0
    bin_seconds: 0.2
    blocks: [[1, 1, 1]]
    root: false
    mirror: false
  looks: {<<: *ranges, dimensions: 16}
  # Of each experiment's first feature, to tell unfamiliar footage.
  gist: {<<: *ranges, dimensions: 40, bin_seconds: 1, mirror: true, every: 3}
  mean:
    method: mean
    size: 1
    dimensions: null
    whiten: false
    position: 0
    blocks: [[1, 1, 1]]
    root: false
    mirror: false

classifiers:
  # One class against the rest, on whole clips. Cross-validation on the training clips chooses
  # within the range of each list, and weighs the kinds of feature. One value fixes a setting.
  rbf_svm:
    method: svm
    # linear suits Fisher vectors and keeps the model small; rbf and chi2 suit words.
    kernel: rbf
    # hinge is the classical SVM. squares is faster, and more accurate when classes differ in size.
    loss: hinge
    # The cost of a training error. Add lower values if many labels are wrong.
    c: [1, 4, 16, 64]
    # How fast rbf and chi2 fall off, per mean distance between training clips.
    gamma: [0.25, 0.5, 1, 2]
    folds: 5
  linear_svm:
    method: svm
    kernel: linear
    loss: squares
    c: [0.125, 0.5, 2, 8, 32, 128]
    gamma: [1]
    folds: 5
  # rbf for short vectors, such as a network's embedding, and linear for long ones.
  mixed_svm:
    method: svm
    kernel: mixed
    loss: squares
    c: [0.125, 0.5, 2, 8, 32, 128]
    gamma: [0.5, 1, 2]
    folds: 5

  # For annotated recordings. Held-out footage chooses within each list, and also the weight of each
  # kind of feature, the smoothing and the thresholds.
  bouts:
    method: bouts
    # A step is described by the features this near to it, in so many principal components a kind.
    pooling_seconds: 0.4
    dimensions: 48
    # The windows before and after a step end this far from it.
    context_seconds: [0.5, 1.6, 4, 10, 30]
    ridge: [0.001, 0.003, 0.01, 0.03, 0.1, 0.3]
    # Boosted trees on the subjects' measures join the ridge regression; 0 leaves them out.
    trees: 400
    folds: 4
    # More are taken for a mistake, such as a transcript.
    most_behaviours: 100

  # Shapovalova's three linear classifiers. This one also picks a region in each clip, and asks
  # that the regions of a class look alike.
  sclsvm: &sclsvm
    method: sclsvm
    # The cost of a training error. Lower it if many labels are wrong.
    c1: 100
    # The weight of that likeness, as C2 × (clips in a class - 1) / C1. Cross-validation on the
    # training clips chooses among these; each costs one fit a fold.
    similarity: [0.01, 0.1, 1]
    # The penalty on regions that look like other classes'; 1 weighs it as much as the likeness.
    contrast: 0
    # How much a candidate's own actor score, from 0 to 1, adds to it. The margin is 1.
    # Raise it if the evidence strays from the actor; 0 leaves the choice to the labels alone.
    prior_weight: 0.3
    # typical: begin with the region of each clip that is most like its class's. neutral: begin with
    # no weight on regions, so that only the likeness makes them alike.
    start: typical
    # For choosing the similarity and calibrating probabilities; 0 does neither.
    folds: 3
    # Classes up to this many clips use dual decomposition, whose tables grow with the square.
    # Larger ones use coordinate ascent alone.
    largest_decomposed: 100
    # Training stops at this gap, as a share of the weights' squared length, or at this many steps.
    tolerance: 0.01
    iterations: 150
  # The same without the likeness, and without regions.
  lsvm: {<<: *sclsvm, method: lsvm, similarity: [0]}
  global: {<<: *sclsvm, method: global, similarity: [0], iterations: 500}
