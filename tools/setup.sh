# shellcheck shell=bash
# Sourced by tools/run, tools/test and the CI scripts: installs what is missing, and builds.
# All its output goes to standard error, which leaves standard output to ackcheck.

root=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." && pwd)

# Each is a Debian package, then a command, a <header> or a /file that shows that it is there.
build_needs=(
  g++:c++ cmake:cmake ninja-build:ninja pkgconf:pkg-config
  'libfmt-dev:<fmt/format.h>' 'libyaml-dev:<yaml.h>'
  'nlohmann-json3-dev:<nlohmann/json.hpp>' 'libcli11-dev:<CLI/CLI.hpp>'
  'libxxhash-dev:<xxhash.h>' 'libgraphviz-dev:<graphviz/gvc.h>'
  'libboost-dev:<boost/version.hpp>' 'librabbitmq-dev:<amqp.h>' 'libpcre2-dev:<pcre2.h>'
  'librange-v3-dev:<range/v3/all.hpp>'
)
# shellcheck disable=SC2034 # For the scripts that source this one.
test_needs=(
  "${build_needs[@]}"
  'libgtest-dev:<gtest/gtest.h>' 'libgmock-dev:<gmock/gmock.h>' 'librapidcheck-dev:<rapidcheck.h>'
  'libbenchmark-dev:<benchmark/benchmark.h>'
)

is_present() {
  case $1 in
    '<'*) printf '#if !__has_include(%s)\n#error\n#endif\n' "$1" | c++ -E -x c++ - &>/dev/null ;;
    /*) compgen -G "$1" >/dev/null ;;
    *) command -v "$1" >/dev/null ;;
  esac
}

# install_missing PACKAGE:PROOF...
install_missing() {
  local need missing=() as_root=()
  for need in "$@"; do
    is_present "${need#*:}" || missing+=("${need%%:*}")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  if ! is_present apt-get || { ((EUID != 0)) && ! is_present sudo; }; then
    echo "Please install these (their Debian names), then try again: ${missing[*]}"
    exit 2
  fi
  echo "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
  "${as_root[@]}" apt-get update -qq </dev/null
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" </dev/null
} >&2

# configure FOLDER [CMAKE_OPTION...]
configure() {
  local cache=()
  if is_present ccache; then cache=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache); fi
  cmake -S "$root" -B "$1" -G Ninja --log-level=WARNING "${cache[@]}" "${@:2}"
} >&2

# build FOLDER [TARGET]
build() {
  cmake --build "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${2:-all}"
} >&2

# run_tests FOLDER [CTEST_OPTION...]
run_tests() {
  ctest --test-dir "$1" --output-on-failure --no-tests=error --parallel "$(nproc)" "${@:2}"
}
