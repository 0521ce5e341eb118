# Sourced by the other scripts: installs packages, builds, and makes Python environments.
# shellcheck shell=bash disable=SC2034

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

library_packages=(g++ cmake ninja-build libhwy-dev libtbb-dev libeigen3-dev)
program_packages=("${library_packages[@]}" pkg-config libvips-dev libtiff-dev zlib1g-dev libnifti2-dev libcli11-dev
  libfmt-dev nlohmann-json3-dev fonts-dejavu-core)
python_packages=(python3 python3-dev python3-venv)
test_packages=("${program_packages[@]}" "${python_packages[@]}" libgtest-dev librapidcheck-dev)

# need_packages PACKAGE...: installs those that are missing, or names them all where there is no apt.
need_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "sfumato needs your system's equivalents of these Debian packages: $*" >&2
    return
  fi
  local package missing=() sudo=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || sudo=(sudo)
  echo "Installing ${missing[*]}" >&2
  "${sudo[@]}" apt-get update -qq >&2 &&
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 &&
    return
  echo "That failed. As root, run: apt-get install ${missing[*]}" >&2
  return 1
}

# configure FOLDER CMAKE_OPTION...: shows CMake's output only if it fails.
configure() {
  local folder=$1 log
  shift
  [[ -f $folder/CMakeCache.txt ]] || set -- -G Ninja "$@"
  log=$(cmake -S "$root" -B "$folder" "$@" 2>&1) || {
    echo "$log" >&2
    return 1
  }
}

# build FOLDER [TARGET...]: silent when there is nothing to do.
build() {
  local folder=$1
  shift
  cmake --build "$folder" --parallel "$(getconf _NPROCESSORS_ONLN)" --target "${@:-all}" |
    sed -u -e '/^ninja: no work to do/d' -e '/Re-checking globbed directories/d' >&2
}

# python_environment PIP_ARGUMENT...: installs into build/venv, and puts that first on the PATH.
python_environment() {
  [[ -x $root/build/venv/bin/pip ]] || python3 -m venv "$root/build/venv"
  PATH=$root/build/venv/bin:$PATH
  pip install --quiet --disable-pip-version-check "$@"
}

# CMake options for the Python module, once nanobind is in build/venv. The package lands in the build's python/ folder.
python_options=(-DSFUMATO_PYTHON=ON "-DPython_EXECUTABLE=$root/build/venv/bin/python")
