# Shapovalova et al., ECCV 2012. docs/papers.md says how to run it, and where it departs.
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
objectness: {motion: false, framing: false}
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
  lsvm: {prior_weight: 0}
  sclsvm: {prior_weight: 0}
