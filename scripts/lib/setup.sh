# shellcheck shell=bash
# Sourced by the scripts: makes the conda environments and the build. Messages go to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
tools=${ARSL_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/arsl-tools}
micromamba_release=${ARSL_MICROMAMBA_RELEASE:-https://github.com/mamba-org/micromamba-releases/releases/download/2.3.3-0}

say() { printf 'arsl: %s\n' "$*" >&2; }
fail() { say "$@"; exit 1; }

download_micromamba() {
  local name partial expected
  case $(uname -sm) in
    "Linux x86_64") name=micromamba-linux-64 ;;
    "Linux aarch64") name=micromamba-linux-aarch64 ;;
    *) fail "no micromamba is pinned for $(uname -sm); install micromamba, mamba or conda" ;;
  esac
  say "downloading micromamba"
  partial=$tools/micromamba.$$
  local get=(curl -fsSL --connect-timeout 10 --speed-time 30)
  expected=$("${get[@]}" "$micromamba_release/$name.sha256") || fail "cannot download the checksum of $micromamba_release/$name"
  "${get[@]}" -o "$partial" "$micromamba_release/$name" || { rm -f "$partial"; fail "cannot download $micromamba_release/$name"; }
  if [[ $(sha256sum <"$partial" | cut -c1-64) != "${expected:0:64}" ]]; then
    rm -f "$partial"
    fail "$name does not match its published checksum"
  fi
  chmod +x "$partial"
  mv "$partial" "$tools/micromamba"
}

# Prints the package manager to use, downloading micromamba if the machine has none.
package_manager() {
  local name
  for name in micromamba mamba conda; do
    command -v "$name" && return
  done
  mkdir -p "$tools"
  [[ -x $tools/micromamba ]] || download_micromamba
  echo "$tools/micromamba"
}

# Prints the prefix of the environment that FILE describes, making it on first use.
environment() {
  local file=$1 prefix manager
  [[ $tools != *[[:space:]]* ]] || fail "conda's compilers cannot live in '$tools'; set ARSL_TOOLS to a folder without spaces"
  prefix=$tools/env-$(sha256sum <"$file" | cut -c1-12)
  if [[ ! -e $prefix/.complete ]]; then
    mkdir -p "$tools"
    manager=$(package_manager) || exit
    (
      flock 9
      [[ -e $prefix/.complete ]] && exit
      say "installing ${file#"$root"/} into $prefix (once)"
      rm -rf "$prefix"
      "$manager" env create --yes --quiet --prefix "$prefix" --file "$file" >&2 && touch "$prefix/.complete"
    ) 9>"$prefix.lock" </dev/null || fail "could not install $file"
  fi
  echo "$prefix"
}

# ARSL_CUDA=1 or 0 decides; otherwise a GPU with a driver does.
wants_cuda() {
  case ${ARSL_CUDA:-auto} in
    1) true ;;
    0) false ;;
    auto) nvidia-smi --list-gpus >/dev/null 2>&1 ;;
    *) fail "ARSL_CUDA is '$ARSL_CUDA', and must be 1, 0 or auto" ;;
  esac
}

# Prints the prefix of the same environment with CUDA. CUDA 12 runs on every driver since 525, and its
# compiler accepts GCC up to 14. The override lets a machine without a driver install it.
cuda_environment() {
  local file=$tools/environment-cuda.$$.yml
  mkdir -p "$tools"
  sed -e 's/^\(  - libtorch=.*=\)cpu\*$/\1cuda*\n  - cuda-version=12.9\n  - cuda-nvcc\n  - cuda-libraries-dev\n  - cuda-nvtx-dev/' \
    -e 's/cxx-compiler=2$/cxx-compiler=1/' "$root/environment.yml" >"$file"
  (
    trap 'rm -f "$file"' EXIT
    CONDA_OVERRIDE_CUDA=12.9 environment "$file"
  )
}

# Puts the compiler and libraries on the path, and sets $build.
activate() {
  local variant=
  if wants_cuda; then
    variant=-cuda
    prefix=$(cuda_environment) || exit
  else
    prefix=$(environment "$root/environment.yml") || exit
  fi
  export ARSL_PREFIX=$prefix PATH=$prefix/bin:$PATH
  export CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1 CCACHE_DIR=${CCACHE_DIR:-$tools/ccache}
  export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
  build=${ARSL_BUILD:-$root/build/${ARSL_PRESET:-release}$variant}
}

# Configures $build, afresh if it was made in another environment.
configure() {
  [[ -e $build/build.ninja && $(cat "$build/environment" 2>/dev/null) == "$prefix" ]] && return
  say "configuring ${build#"$root"/}"
  cmake -S "$root" -B "$build" --preset "${ARSL_PRESET:-release}" --fresh --log-level=ERROR >&2 || exit 1
  echo "$prefix" >"$build/environment"
}

# Builds the targets given. The lock lets several commands start at once from one checkout.
build() {
  mkdir -p "$build"
  (
    flock 9
    configure
    ninja -C "$build" -j "${ARSL_JOBS:-$(nproc)}" "$@" |
      { grep --line-buffered -vE '^ninja: (Entering|no work)|Re-checking globbed' || true; } >&2
    exit "${PIPESTATUS[0]}"
  ) 9>"$build/.lock" </dev/null || fail "the build failed"
}
