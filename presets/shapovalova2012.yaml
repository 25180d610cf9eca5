# Shapovalova et al., ECCV 2012. docs/papers.md says how to run it.
paper: shapovalova2012
run: [hog3d_svm, hog3d_lsvm, hog3d_sclsvm]
# UCF-Sports at its own rate and about half its size, on a dense grid with no regard to motion.
working: {fps: 10, pixels: 72900}
hog3d:
  smallest_px: 18
  scales: 8
  cell_frames: [3, 5]
  stride_cells: 2
  stride_frames: 5
  speed_px: 10
  stabilise: false
  still_weight: 1
  sample_share: null
# Appearance alone ranks the actor poorly, so the threshold is low and the regions are many and varied.
objectness:
  motion: false
  framing: false
  regions: 100
  boxes: 150
  box_overlap: 0.55
  size_power: 0.5
  bandwidth_quantile: 0.003
  colour_weight: 2
  region_overlap: 0.55
encodings:
  hog3d_words:
    size: 4000
    dimensions: null
    whiten: false
    position: 0
    blocks: [[1, 1, 1]]
    root: false
    mirror: false
classifiers:
  global: {prior_weight: 0}
  lsvm: {prior_weight: 0, start: neutral}
  # Held-out accuracy cannot tell these from weaker ones, which leave the regions less alike.
  sclsvm: {prior_weight: 0, start: neutral, similarity: [0.3, 1, 3]}
