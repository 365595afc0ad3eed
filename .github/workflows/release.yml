name: Release
on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]
permissions:
  contents: read
defaults:
  run:
    shell: bash

jobs:
  # The web code is bundled once, so that every binary embeds the same files.
  web:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - name: Check that the tag is the crate's version
        run: |
          if ! grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml; then
            echo "::error::$GITHUB_REF_NAME is not the version in Cargo.toml"
            exit 1
          fi
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: npm ci --omit=dev --ignore-scripts
      - run: node web/build.mjs dist
      - uses: actions/upload-artifact@v4
        with:
          name: web
          path: dist
          if-no-files-found: error

  binary:
    needs: web
    strategy:
      fail-fast: false
      matrix:
        # Linux is built on Debian 12, so that it runs with glibc 2.36 and later.
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04, container: "rust:1.95-bookworm" }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm, container: "rust:1.95-bookworm" }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 60
    env:
      TARGET: ${{ matrix.target }}
      # aws-lc-sys otherwise needs the NASM assembler on Windows.
      AWS_LC_SYS_PREBUILT_NASM: "1"
      # Without this, the binary needs the Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      # A migration's checksum covers its line endings, and a database must open on every system.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: web
          path: dist
      - run: rustup toolchain install 1.95 --profile minimal --target "$TARGET" --no-self-update
      - run: FSB_WEB_DIR=dist cargo +1.95 build --locked --release --target "$TARGET"
      - name: Check that it runs, and has the extension
        run: |
          "target/$TARGET/release/fsb" extension --out fsb-extension
          test -s fsb-extension/manifest.json
      - name: Pack
        run: |
          mkdir assets
          cp LICENSE "target/$TARGET/release"
          cd "target/$TARGET/release"
          if [ "$RUNNER_OS" = Windows ]; then
            7z a "../../../assets/fsb-$TARGET.zip" fsb.exe LICENSE
          else
            tar -czf "../../../assets/fsb-$TARGET.tar.gz" fsb LICENSE
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: fsb-${{ matrix.target }}
          path: assets
          if-no-files-found: error

  release:
    needs: binary
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: fsb-*
          merge-multiple: true
          path: assets
      - name: Zip the extension, pointing at a server on the user's own machine
        run: |
          tar -xzf assets/fsb-x86_64-unknown-linux-gnu.tar.gz fsb
          ./fsb extension --out extension --server http://127.0.0.1:3847
          cd extension
          zip -qr ../assets/fsb-extension.zip .
      - run: sha256sum fsb-* > SHA256SUMS
        working-directory: assets
      - name: Publish
        run: |
          flags=(--verify-tag --generate-notes)
          if [[ $GITHUB_REF_NAME == *-* ]]; then flags+=(--prerelease); fi
          gh release create "$GITHUB_REF_NAME" "${flags[@]}" assets/*
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
