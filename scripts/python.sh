# shellcheck shell=bash
# Sets up a Python for the bindings' tests, with the toolkits that they run in. Source it after packages.sh.

TARGET=$(realpath -m "${CARGO_TARGET_DIR:-target}")
# shellcheck disable=SC2034 # The scripts that source this use it.
HOST_PACKAGES=(xvfb xdotool x11-utils x11-xserver-utils python3-venv python3-tk python3-gi gir1.2-gtk-3.0
  libegl1 libgl1 libdbus-1-3 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0)

# Puts a virtual environment on the PATH. It is made from the system's Python, which has GTK and Tk.
need_python() {
  local environment=$TARGET/tools/python requirements=bindings/tests/requirements.txt
  if ! cmp -s "$requirements" "$environment/requirements.txt"; then
    echo "Installing Python packages into $environment"
    /usr/bin/python3 -m venv --clear --system-site-packages "$environment"
    "$environment/bin/pip" install -q --no-compile -r "$requirements"
    cp "$requirements" "$environment"
  fi
  PATH=$environment/bin:$PATH
}

# With any one test selected, the features are those of `cargo test`, so nothing is built twice.
build_library() {
  cargo build --workspace --locked --lib --test virtual_time
}

# Installs the package as a user would, but around the library that is already in the given folder.
install_wheel() {
  FRAMEFAN_LIBRARY=$1/libframefan_c.so pip install -q --force-reinstall --no-deps --no-build-isolation bindings/python
}
