#!/usr/bin/env bash
# Gradescope runs this once, to build the image. Install the languages that the class may use.
set -euo pipefail
apt-get update
apt-get install -y g++ python3 default-jdk-headless
chmod +x /autograder/source/juror
