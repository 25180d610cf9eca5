# Shapovalova et al., ECCV 2012, as published. docs/papers.md says how to run it.
paper: shapovalova2012
run: [hog3d_svm, hog3d_lsvm, hog3d_sclsvm]
objectness: {motion: false, framing: false}
encodings:
  hog3d_words: {size: 4000, dimensions: null, whiten: false, position: 0, root: false, mirror: false}
