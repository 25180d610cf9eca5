# For `--sdm conda`: all that the jobs import. The library itself comes from the checkout.
channels:
  - conda-forge
dependencies:
  - python=3.14
  - pip
  # Wheels, as a local installation has: conda-forge's builds can lag behind them.
  - pip:
      - av>=19.2,<20
      - charset-normalizer>=3.5
      - h5py>=3.16
      - jinja2>=3.1
      - matplotlib>=3.11
      - natsort>=8.4
      - numba>=0.68
      - numpy>=2.5
      - opencv-contrib-python-headless>=5.1,<6
      - openpyxl>=3.1
      - pillow>=12.3
      - poselib>=2.0.5
      - pyarrow>=25
      - pydantic>=2.14
      - pympi-ling>=1.71
      - python-calamine>=0.12
      - pyyaml>=6
      - scikit-learn>=1.9
      - scipy>=1.18
