# shellcheck shell=bash
# Installs programs from conda-forge, for the scripts that need newer ones than Debian has. Source it.

CONDA=$(realpath -m "${CARGO_TARGET_DIR:-target}/tools/conda")

# Puts the newest version of a package in $CONDA/PACKAGE.
need_conda() {
  [[ ! -d $CONDA/$1/bin ]] || return 0
  command -v micromamba >/dev/null || { echo "This needs micromamba on the PATH." >&2 && return 1; }
  echo "Installing $1 into $CONDA"
  micromamba create --quiet --yes --prefix "$CONDA/$1" --override-channels --channel conda-forge "$1"
}
