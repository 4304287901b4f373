# Source this to put the programs that the tests start on the PATH. It installs them once, from conda-forge, npm and apt.

# Postgres refuses to run as root, so the user that it runs as must be able to read this folder.
programs=${STEPWELL_PROGRAMS:-/var/tmp/stepwell-programs-$(id -u)}

conda_program() {
    local name=$1 folder=$programs/$1
    shift
    if [[ ! -f $folder/installed || $(<"$folder/installed") != "$*" ]]; then
        if ! command -v micromamba >/dev/null; then
            echo "Installing $name needs micromamba: https://mamba.readthedocs.io" >&2
            return 1
        fi
        echo "Installing $* into $folder" >&2
        rm -rf "$folder"
        micromamba create --yes --quiet --prefix "$folder" --channel conda-forge "$@" >&2
        echo "$*" >"$folder/installed"
    fi
    PATH=$folder/bin:$PATH
}

conda_program postgres postgresql pgvector
conda_program llama 'llama.cpp=*=cpu*'
conda_program seaweed seaweedfs
conda_program temporal temporalio-cli
conda_program compose docker-compose
conda_program node nodejs=22

npm_program() {
    local stamp=$programs/node/installed-${1##*/}
    if [[ ! -f $stamp ]]; then
        npm install --global --silent --prefix "$programs/node" "$1" >&2
        touch "$stamp"
    fi
}

npm_program @modelcontextprotocol/server-everything@2026.8.31
npm_program @a2a-js/sdk@1.3.0

if ! command -v chromium >/dev/null || ! command -v ps >/dev/null; then
    apt-get update -qq >&2
    apt-get install --yes -qq --no-install-recommends chromium fonts-dejavu-core procps >/dev/null
fi
