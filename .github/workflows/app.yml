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
        system: [ubuntu-24.04, windows-2025, macos-15]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - if: runner.os == 'Windows'
        run: |
          choco install nsis --no-progress
          Add-Content $env:GITHUB_PATH "${env:ProgramFiles(x86)}\NSIS"
      # The other runners have no graphics card, and may lack an OpenGL that VTK can use.
      - run: python packaging/bootstrap.py app ${{ runner.os != 'Linux' && '--without-3d' || '' }}
      # An artifact keeps neither links nor the right to execute, and an archive does.
      - if: runner.os != 'Windows'
        run: tar -czf "dist/MedReview-$RUNNER_OS.tar.gz" -C dist "MedReview${{ runner.os == 'macOS' && '.app' || '' }}"
      - uses: actions/upload-artifact@v6
        with:
          name: MedReview-${{ runner.os }}
          if-no-files-found: error
          path: |
            dist/MedReview-*.tar.gz
            dist/MedReview-*-setup.exe
