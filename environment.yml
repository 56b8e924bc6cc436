# The same packages as `make` installs: pyproject.toml names them, requirements.lock pins them.
name: lexchoice
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - pip
  - pip:
      - --constraint requirements.lock
      - --editable .[dev]
