"""Histograms of 3D motion (Hadfield et al. 2014, section 4)."""
