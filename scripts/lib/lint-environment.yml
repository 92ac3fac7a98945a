# The formatters and linters that scripts/lint runs.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22
  - clang=22
  - ruff
  - shellcheck
  - actionlint
