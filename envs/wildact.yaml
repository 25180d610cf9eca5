# For `--sdm conda`: all that the jobs import. The library itself comes from the checkout.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - charset-normalizer>=3.4
  - h5py>=3.12
  - jinja2>=3.1
  - matplotlib-base>=3.9
  - natsort>=8.4
  - numba>=0.61
  - numpy>=2.1
  - openpyxl>=3.1
  - pillow>=11
  - pyarrow>=18
  - pydantic>=2.9
  - pyyaml>=6
  - scikit-learn>=1.6
  - scipy>=1.15
  - pip
  - pip:
      - av>=18,<19
      - opencv-contrib-python-headless>=5,<6
      - poselib>=2.0.5
      - pympi-ling>=1.71
      - python-calamine>=0.12
