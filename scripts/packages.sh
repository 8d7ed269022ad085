# shellcheck shell=bash
# Installs what the other scripts need, on Debian and Ubuntu. Source it.

# shellcheck disable=SC2034 # The scripts that source this use it.
RUN_PACKAGES=(gcc libc6-dev mesa-vulkan-drivers libvulkan1 libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1 ffmpeg)
# shellcheck disable=SC2034
TEST_PACKAGES=(xvfb x11-xserver-utils xdotool openbox weston graphviz vulkan-validationlayers libheif-examples chromium
  nats-server openssl pulseaudio pulseaudio-utils fonts-dejavu-core fonts-noto-color-emoji fonts-wqy-microhei)

# Installs those of the named packages that are missing, and says which.
need_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This system has no apt. If a step fails, install its equivalents of: $*"
    return
  fi
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *"ok installed"* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

need_rust() {
  PATH=$PATH:$HOME/.cargo/bin
  command -v cargo >/dev/null && return
  echo "Installing Rust with rustup, into ~/.cargo"
  need_packages curl ca-certificates
  curl --proto '=https' -fsS https://sh.rustup.rs | sh -s -- -y --no-modify-path
}

# Chromium, Node.js and the npm packages that drive the one from the other.
need_browser_tools() {
  [[ -n ${CHROMIUM:-} ]] || need_packages chromium fonts-dejavu-core
  command -v npm >/dev/null || need_packages nodejs npm
  if (($(node -p 'parseInt(process.versions.node)') < 20)); then
    echo "The browser tests need Node.js 20 or later, and this is $(node --version)." >&2
    return 1
  fi
  local web=crates/framefan-web
  [[ $web/node_modules/.package-lock.json -nt $web/package-lock.json ]] ||
    npm ci --prefix $web --ignore-scripts --no-audit --no-fund
}
