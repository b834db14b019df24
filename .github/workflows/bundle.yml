name: Bundle

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  bundle:
    strategy:
      fail-fast: false
      matrix:
        # A Linux bundle runs only where the C library is as new as its builder's.
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    env:
      BOXTRAIL_INSTALL_LIBRARIES: "1"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install a virtual screen, and torch without CUDA
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes xvfb xdotool
          python -m pip install torch==2.13.0 --index-url https://download.pytorch.org/whl/cpu
      - name: Install Boxtrail
        run: python -m pip install torch==2.13.0 ".[bundle]" pytest pytest-qt
      - name: Build
        run: python packaging/bundle.py
      - name: Unpack it elsewhere and try it
        run: |
          BOXTRAIL_ARCHIVE=$(echo dist/boxtrail-*) python -m pytest packaging/test_bundle.py
      - uses: actions/upload-artifact@v4
        with:
          name: boxtrail-${{ matrix.os }}
          path: dist/boxtrail-*
          compression-level: 0
          if-no-files-found: error
