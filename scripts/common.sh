# shellcheck shell=bash
# Sourced by the scripts here and by .ci/run, from the root of the project.

build_packages=(
  g++ cmake ninja-build ccache pkg-config llvm-19-dev libzstd-dev zlib1g-dev libopenmpi-dev openmpi-bin
  libtbb-dev libhdf5-dev capnproto libcapnp-dev libcli11-dev libfmt-dev nlohmann-json3-dev
  libboost-math-dev libxxhash-dev libtomlplusplus-dev libz3-dev libgmp-dev libpugixml-dev libzip-dev
)
test_packages=(libgtest-dev libgmock-dev graphviz hdf5-tools python3-h5py python3-pandas procps chromium man-db mold)
# shellcheck disable=SC2034  # Only the scripts that source this file use it.
lint_packages=(git python3 clang-format-19 clang-tidy-19 shellcheck mypy pyflakes3)

# Installs those of the Debian packages that are missing. With none missing, it asks for nothing.
install_packages() {
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update --quiet=2 || return
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install --quiet=2 --yes --no-install-recommends "${missing[@]}"
}

# Usage: configure FOLDER [ARGUMENT FOR CMAKE...]
# Links with mold if it is installed, which is several times quicker.
configure() {
  local linker_flags=${LDFLAGS-}
  if command -v mold >/dev/null; then linker_flags+=" -fuse-ld=mold"; fi
  cmake -S . -B "$1" -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER_LAUNCHER=ccache \
    -DCMAKE_EXE_LINKER_FLAGS="$linker_flags" "${@:2}"
}

# Usage: build TARGET [ARGUMENT FOR CMAKE...]
# Makes the target in build/. All scripts compile with the same flags, so none of them undoes the work of another.
# Warnings are errors only with g++ 12, under which the code is kept free of them.
build() {
  local strict=OFF
  install_packages "${build_packages[@]}" || return
  if [[ $("${CXX:-c++}" -dumpfullversion 2>/dev/null) == 12.* ]]; then strict=ON; fi
  configure build -DASSAY_WERROR="$strict" "${@:2}" && cmake --build build --target "$1"
}

# Makes a target of tests/ in build/.
build_with_tests() {
  install_packages libgtest-dev libgmock-dev && build "$1" -DASSAY_TESTS=ON
}

# Makes targets with Clang, in build-address/ or build-thread/. The first has UBSan and a fuzzer's probes too.
build_sanitized() {
  local kind=$1 checks=thread
  shift
  [[ $kind == address ]] && checks=address,undefined,float-cast-overflow,fuzzer-no-link
  install_packages "${build_packages[@]}" "${test_packages[@]}" clang-19 libclang-rt-19-dev
  CC=clang-19 CXX=clang++-19 configure "build-$kind" -DCMAKE_BUILD_TYPE=None -DASSAY_TESTS=ON \
    -DCMAKE_CXX_FLAGS="-O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS -fsanitize=$checks -fno-sanitize-recover=all"
  cmake --build "build-$kind" --target "$@"
}
