name: App

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-22.04, windows-2022, macos-14]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # The other runners have no graphics card, and may lack an OpenGL that VTK can use.
      - run: python packaging/bootstrap.py app ${{ runner.os != 'Linux' && '--without-3d' || '' }}
      # An artifact keeps neither links nor the right to execute, and an archive does.
      - shell: bash
        run: tar -czf "MedReview-$RUNNER_OS.tar.gz" -C dist "MedReview${{ runner.os == 'macOS' && '.app' || '' }}"
      - uses: actions/upload-artifact@v4
        with:
          name: MedReview-${{ runner.os }}
          path: MedReview-*.tar.gz
