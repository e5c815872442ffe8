# Shared by the scripts of this folder, which set $checkout first.

fail() {
    printf 'error: %s\n' "$*" >&2
    exit 1
}

find_python() {
    for candidate in ${PYTHON:+"$PYTHON"} python3 python3.14 python3.13 python3.12 python3.11; do
        if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            printf '%s\n' "$candidate"
            return
        fi
        [ "$candidate" != "${PYTHON:-}" ] || fail "PYTHON=$PYTHON is not Python 3.11 or newer."
    done
    fail "trimmrog needs Python 3.11 or newer. Install it, or name it with PYTHON=/path/to/python."
}

# Cut pip's output down to a line for each step. A pipe hides pip's status, so a last line of
# "succeeded" stands for it.
show_progress() {
    last= building=
    while read -r word name _; do
        last=$word
        case "$word $name" in
        "Collecting "*) printf '  fetching %s\n' "${name%%[!A-Za-z0-9._-]*}" ;;
        "Processing "* | "Obtaining "*)
            # The first is the checkout. pip says the same of each dependency that lies on disk.
            [ -n "$building" ] || echo "  building trimmrog"
            building=yes
            ;;
        "Installing collected") echo "  installing the packages" ;;
        esac
    done >&2
    [ "$last" = succeeded ]
}

# install_into VENV PIP_ARGUMENT...: create the environment if need be, and install pinned versions.
install_into() {
    target=$1
    shift
    command -v git >/dev/null || fail "trimmrog needs git. Install it, then try again."
    set -- install --disable-pip-version-check -c constraints.txt "$@"
    if ! "$target/bin/python" -m pip --version >/dev/null 2>&1; then
        python=$(find_python) || exit 1
        echo "  creating the environment" >&2
        if ! "$python" -c 'import ensurepip' 2>/dev/null; then
            # Debian and Ubuntu ship ensurepip apart. Any pip can fill an environment in its place.
            "$python" -m pip --version >/dev/null 2>&1 ||
                fail "this Python has no pip. Install it (apt install python3-venv), then try again."
            "$python" -m venv --without-pip "$target"
            "$python" -m pip --python "$target/bin/python" install --quiet pip
        else
            "$python" -m venv "$target"
        fi
    fi
    (cd "$checkout" && "$target/bin/python" -u -m pip "$@" && echo succeeded) | show_progress ||
        fail "pip could not install trimmrog. Mend what it reports above, then try again."
}

# Bring .venv up to date with the checkout and the development tools.
prepare_development() {
    venv=$checkout/.venv
    wanted="$checkout $(cat "$checkout/pyproject.toml" "$checkout/constraints.txt" | cksum)"
    if [ ! -x "$venv/bin/python" ] || [ "$(cat "$venv/installed" 2>/dev/null)" != "$wanted" ]; then
        echo "Installing trimmrog and its development tools into $venv" >&2
        install_into "$venv" --editable '.[dev]'
        printf '%s\n' "$wanted" >"$venv/installed"
    fi
}
