# Sourced by the scripts: installs what is missing, and builds.
# shellcheck shell=bash

SOURCE_DIR=$(cd "${BASH_SOURCE[0]%/*}/../.." && pwd)
BUILD_DIR=$(realpath -m "${BUILD_DIR:-$SOURCE_DIR/build}")
export BUILD_DIR

heading() {
    printf '\n== %s\n' "$*"
}

warn() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
}

die() {
    warn "$@"
    exit 1
}

# The comment at the top of the running script is its help.
usage() {
    sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"
}

usage_error() {
    warn "$*; see --help"
    exit 2
}

no_arguments() {
    case ${1-} in
    '') ;;
    -h | --help) usage && exit ;;
    *) usage_error "unknown argument '$1'" ;;
    esac
}

# quietly COMMAND...: shows its output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) && return
    printf '%s\n' "$output" >&2
    return 1
}

# The packages that packages.txt puts in the given groups.
listed_packages() {
    awk -v groups=" $* " 'index(groups, " " $1 " ") && NF > 1 { print $2 }' \
        "$SOURCE_DIR/scripts/packages.txt" | sort -u
}

# install_packages GROUP...
# Where it cannot install, it says what to install and goes on: the tools may be there already.
install_packages() {
    local package wanted missing=() as_root=()
    mapfile -t wanted < <(listed_packages "$@")
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        warn "there is no apt here. If a step fails, install your system's equivalents of: ${wanted[*]}"
        return
    fi
    for package in "${wanted[@]}"; do
        [[ $(dpkg-query -W -f '${db:Status-Abbrev}' "$package" 2>/dev/null) == *[ih]i* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    heading "Installing ${missing[*]}"
    ((EUID == 0)) || as_root=(sudo)
    local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
    if ((EUID == 0)) || { command -v sudo >/dev/null && sudo true; }; then
        # One stale source fails the update, and need not fail the installation.
        quietly "${apt[@]}" update || true
        quietly "${apt[@]}" install -y --no-install-recommends "${missing[@]}" && return
    fi
    warn "could not install them. If a step fails, run as root: apt-get install ${missing[*]}"
}

# Puts the wheels of requirements.txt in $BUILD_DIR/venv.
install_wheels() {
    local venv=$BUILD_DIR/venv requirements=$SOURCE_DIR/scripts/requirements.txt
    cmp -s "$requirements" "$venv/requirements.txt" && return
    heading "Installing Python wheels in $venv"
    # Compiling every module takes longer than the rest; the import compiles those in use.
    quietly python3 -m venv "$venv" &&
        quietly "$venv/bin/python" -m pip install --no-compile --only-binary :all: -r "$requirements" &&
        PYTHONDONTWRITEBYTECODE='' "$venv/bin/python" -c \
            'import ipykernel.kernelapp, sklearn.cluster, sklearn.gaussian_process, statsmodels.api' &&
        cp "$requirements" "$venv/requirements.txt"
}

has_gpu() {
    [[ $(nvidia-smi -L 2>/dev/null) == GPU* ]]
}

# One architecture compiles several times faster than all: this machine's, or else the H100's.
gpu_architecture() {
    local capability
    capability=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null) || true
    if [[ $capability =~ ^([0-9]+)\.([0-9]) ]]; then
        echo "${BASH_REMATCH[1]}${BASH_REMATCH[2]}"
    else
        echo 90
    fi
}

# configure FOLDER [CMAKE_OPTION...]
configure() {
    local folder=$1 options user_options compiler
    shift
    command -v cmake >/dev/null || die "cmake is not installed"
    read -ra user_options <<<"${CMAKE_OPTIONS:-}"
    options=(--no-warn-unused-cli "-DCMAKE_CUDA_ARCHITECTURES=${CUDAARCHS:-$(gpu_architecture)}")
    if [[ ! -e $folder/CMakeCache.txt ]] && command -v ninja >/dev/null; then
        options+=(-G Ninja)
    fi
    # CMake remembers that it found no compiler, even after one is installed.
    for compiler in CMAKE_{Fortran,CUDA}_COMPILER; do
        if grep -qs "^$compiler:.*NOTFOUND" "$folder/CMakeCache.txt"; then
            options+=(-U "$compiler")
        fi
    done
    # NVIDIA's packages leave nvcc off the PATH.
    PATH=$PATH:/usr/local/cuda/bin \
        quietly cmake -S "$SOURCE_DIR" -B "$folder" "${options[@]}" "${user_options[@]}" "$@"
}

# build FOLDER TARGET [CMAKE_OPTION...]
build() {
    local folder=$1 target=$2
    shift 2
    heading "Building in $folder"
    configure "$folder" "$@" || return
    local command=(cmake --build "$folder" --parallel "$(nproc)" --target "$target")
    if [[ -t 1 ]]; then "${command[@]}"; else quietly "${command[@]}"; fi
}
