# From the checkout: conda env create -f environment.yml (or mamba, or micromamba)
name: swarmelm
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - cloudpickle==3.1.2
  - distributed==2026.8.0
  - ipykernel==7.4.0
  - ipython==9.17.1
  - jinja2==3.1.6
  - joblib==1.6.0
  - jupyterlab==4.6.4
  - matplotlib-base==3.11.2
  - mistune==3.3.4
  - numba==0.68.0
  - numpy==2.4.6
  - openpyxl==3.1.5
  - pandas==3.0.6
  - papermill==2.7.0
  - pyarrow==25.0.0
  - scikit-learn==1.9.1
  - scipy==1.17.1
  - seaborn-base==0.13.2
  - threadpoolctl==3.7.0
  - tqdm==4.70.1
  - xlrd==2.0.2
  - pip
  - pip:
      - cma==4.6.0  # conda-forge's is older
      - -e .
