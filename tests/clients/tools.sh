# Shared by `lint` and `run`: goes to the project's root, and installs tools under target/.
cd "$(dirname "$0")/../.."
target=${CARGO_TARGET_DIR:-$PWD/target}
tools=$target/clients

# Puts a Python with requirements.txt first in PATH.
install_python() {
    [ -x "$tools/python/bin/pip" ] || python3 -m venv "$tools/python"
    PATH=$tools/python/bin:$PATH
    pip install --quiet --disable-pip-version-check --requirement tests/clients/requirements.txt
}

# install_npm FOLDER PACKAGE...: sets $modules to where they are.
install_npm() {
    folder=$tools/$1 modules=$tools/$1/node_modules
    shift
    npm install --prefix "$folder" --loglevel error --no-audit --no-fund --prefer-offline "$@"
}
