# shellcheck shell=bash
# Builds for Windows with MinGW, and sets up Wine 10 and .NET to run the results. Source it after packages.sh.
# Debian 12's Wine is too old, so Wine gets a Debian 13 root of its own, which takes root rights to enter.

TARGET=$(realpath -m "${CARGO_TARGET_DIR:-target}")
TOOLS=$TARGET/tools
WINE_ROOT=$TOOLS/wine-root
WINDOWS=x86_64-pc-windows-gnu
# shellcheck disable=SC2034 # The scripts that source this use it.
WINDOWS_BUILD=$TARGET/windows/$WINDOWS/debug

need_conda_packages() {
  local folder=$1
  shift
  [[ -e $folder/ready ]] && return
  echo "Installing into $folder: $*"
  micromamba create -q -y -p "$folder" -c conda-forge "$@"
  touch "$folder/ready"
}

# Leaves framefan.exe and framefan_c.dll in $WINDOWS_BUILD.
build_for_windows() {
  need_packages gcc-mingw-w64-x86-64-win32
  local build=(cargo build --locked --workspace --target "$WINDOWS" --target-dir "$TARGET/windows")
  # MinGW takes minutes to link debug information.
  build+=(--config profile.dev.debug=false)
  if rustup target add "$WINDOWS" 2>/dev/null; then
    "${build[@]}"
    return
  fi
  # Where rustup cannot get the standard library, it is built from source, in a copy of the toolchain.
  local version toolchain
  version=$(rustc --version | cut -d' ' -f2)
  toolchain=$TOOLS/rust-$version
  need_conda_packages "$toolchain" --no-deps "rust-src=$version"
  [[ -x $toolchain/bin/rustc ]] || cp -a "$(rustc --print sysroot)"/{lib,bin} "$toolchain"
  RUSTC=$toolchain/bin/rustc RUSTC_BOOTSTRAP=1 "${build[@]}" -Zbuild-std
}

need_wine() {
  if ((EUID != 0)); then
    echo "Wine runs in a chroot, so this script must be run as root." >&2
    return 1
  fi
  [[ -e $WINE_ROOT/ready ]] && return
  need_packages debootstrap debian-archive-keyring
  echo "Installing Wine 10 into $WINE_ROOT (1.8 GB)"
  mkdir -p "$WINE_ROOT"
  unshare -m debootstrap --variant=minbase trixie "$WINE_ROOT" >/dev/null
  DEBIAN_FRONTEND=noninteractive chroot "$WINE_ROOT" apt-get install -qq -y --no-install-recommends \
    wine wine64 mesa-vulkan-drivers libvulkan1 libxcomposite1 libxrender1 libxrandr2 libxfixes3 libxi6 libxcursor1 \
    libgl1 libgl1-mesa-dri fonts-dejavu-core >/dev/null
  touch "$WINE_ROOT/ready"
}

# Runs a command with `wine` and `wineserver` on its PATH. They see the display, /tmp and the build folder,
# through mounts that only this command has.
with_wine() {
  local shims=$TOOLS/wine-shims program
  mkdir -p "$shims" "$WINE_ROOT$TARGET"
  for program in wine wineserver; do
    # shellcheck disable=SC2016 # The shim expands these.
    printf '#!/bin/bash\nexec chroot %q env -C "$PWD" /usr/bin/%s "$@"\n' "$WINE_ROOT" "$program" >"$shims/$program"
    chmod +x "$shims/$program"
  done
  # shellcheck disable=SC2016 # The inner shell expands these.
  PATH=$shims:$PATH WINEPREFIX=$TOOLS/wine-prefix WINEDEBUG=${WINEDEBUG:--all} LC_ALL=C.UTF-8 \
    env -u TMPDIR unshare --mount bash -ec '
      for folder in /proc /sys /dev /tmp; do mount --rbind "$folder" "$1$folder"; done
      mount --bind "$2" "$1$2"
      exec "${@:3}"' with_wine "$WINE_ROOT" "$TARGET" "$@"
}
