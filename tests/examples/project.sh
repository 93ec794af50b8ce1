#!/bin/sh
# Builds the example project with its own Makefile, and links it where rln is installed.
# Usage: project.sh JAGAS PROJECT_FOLDER WORK_FOLDER
set -eu
rm -rf "$3"
cp -R "$2" "$3"
cd "$3"
make ASM="$1" clean lint main.o roots.o
test -s main.o
test -s roots.o
if command -v rln >/dev/null; then
    make ASM="$1"
    test -s roots.cof
else
    echo "rln is not installed: the objects were not linked"
fi
