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

# The linter, the type checker, and the libraries that the Node package is tested with.
install_node_libraries() {
    install_npm node eslint@10.17.0 @eslint/js@10.0.1 globals@17 typescript@7.1.2 @types/node@20 \
        @ai-sdk/openai@4.0.133 @anthropic-ai/sdk@1.25.0 @google/genai@3.12.0 ai@7.1.5 openai@7.82.1
}

# check_javascript FILE...: checks the types in their comments.
check_javascript() {
    "$modules/.bin/tsc" --noEmit --strict --allowJs --checkJs --module preserve --target es2022 \
        --skipLibCheck --typeRoots "$modules/@types" --types node "$@"
}
