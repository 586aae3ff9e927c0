name: Desktop

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    env:
      DOCKER_HOST: unix:///var/run/docker.sock
      AFTERIMAGE_TEST_REQUIRE: docker,chromium
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      - run: npm test

  desktop:
    strategy:
      fail-fast: false
      matrix:
        # One machine for each architecture, because npm installs the image codec for its own alone.
        include:
          - os: ubuntu-24.04
            app: dist/linux-unpacked/afterimage-desktop
            display: xvfb-run --auto-servernum --server-args='-screen 0 1920x1080x24' sh -c 'openbox & exec "$@"' --
          - os: windows-2025
            app: dist/win-unpacked/Afterimage.exe
          - os: macos-15
            app: dist/mac-arm64/Afterimage.app/Contents/MacOS/Afterimage
          - os: macos-15-intel
            app: dist/mac/Afterimage.app/Contents/MacOS/Afterimage
    name: ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          cache: npm
      - name: Install a window manager, and allow Chromium's sandbox
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends openbox xvfb
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm ci
      - run: npm run check
      - run: node node_modules/electron/install.js
      - name: Test the window and the store
        shell: bash
        run: ${{ matrix.display }} npm test -- tests/e2e/electron.test.ts tests/unit/store
        env:
          AFTERIMAGE_TEST_REQUIRE: electron
      - name: Build the installers
        run: npm run dist
      - name: Test the packaged app
        shell: bash
        run: ${{ matrix.display }} npm test -- tests/e2e/electron-packaged.test.ts
        env:
          AFTERIMAGE_TEST_APP: ${{ matrix.app }}
      - uses: actions/upload-artifact@v4
        with:
          name: afterimage-${{ matrix.os }}
          path: |
            dist/*.dmg
            dist/*.exe
            dist/*.AppImage
            dist/*.deb
          if-no-files-found: error
