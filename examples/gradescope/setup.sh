#!/usr/bin/env bash
# Gradescope runs this once, to build the image.
set -euo pipefail
cd "${AUTOGRADER:-/autograder}/source"

# The languages that the class may use.
packages=(g++ python3 default-jdk-headless)

# The problem's own programs, such as its checker, may need more.
uses() { [ -n "$(find problem -name "*.$1" -print -quit)" ]; }
if uses rs; then packages+=(rustc); fi
if uses go; then packages+=(golang-go); fi
if uses js; then packages+=(nodejs); fi

apt-get update
apt-get install -y "${packages[@]}"
chmod +x juror

# Prepares the problem by grading an empty file, so that a missing language fails the build of the
# image and not a student's run. No student's code is involved, so no sandbox is needed.
trial=$(mktemp -d)
touch "$trial/empty.txt"
JUROR_CACHE="$trial/cache" ./juror grade ./problem "$trial/empty.txt" --no-sandbox
rm -rf "$trial"
