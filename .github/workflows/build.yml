name: Test and build

on:
  push:
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.15"
      - run: bash .ci/run

  system:
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: ubuntu-24.04
            program: dist/gradient-lab/gradient-lab
          - os: windows-2025
            program: dist/gradient-lab/gradient-lab.exe
          - os: macos-15
            program: dist/gradient-lab/Gradient Lab.app/Contents/MacOS/gradient-lab
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.15"
      - run: bash .ci/qt-libraries
      - if: runner.os == 'Windows'
        run: choco install nsis --no-progress
      - run: python -m pip install ".[test,standalone]"
      - run: python -m pytest
      - run: python resources/packaging/build.py
      - run: python resources/packaging/smoke.py "${{ matrix.program }}"
      - uses: actions/upload-artifact@v7
        with:
          name: gradient-lab-${{ matrix.os }}
          path: |
            dist/*.tar.gz
            dist/*-Setup.exe
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: [check, system]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: files
          merge-multiple: true
      - run: gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --generate-notes
      - run: gh release upload "$GITHUB_REF_NAME" files/* --clobber
