#!/usr/bin/env bash
# Makes localhost/stepwell-test-base, a Debian image with Python, on which the tests build real images.
# It needs root, and no image registry. Does nothing if the image is there already.
set -euo pipefail
image=localhost/stepwell-test-base

if ! command -v buildah >/dev/null || ! command -v mmdebstrap >/dev/null; then
    apt-get update -qq >&2
    apt-get install --yes -qq --no-install-recommends buildah mmdebstrap >/dev/null
fi
buildah=(buildah --storage-driver vfs)
"${buildah[@]}" inspect --type image "$image" >/dev/null 2>&1 && exit 0

echo "Making $image (once)" >&2
archive=$(mktemp --suffix .tar)
container=$("${buildah[@]}" from scratch)
trap 'rm -f "$archive"; "${buildah[@]}" rm "$container" >/dev/null' EXIT

mmdebstrap --quiet --variant=apt --include=python3-venv,ca-certificates \
    --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
    --customize-hook='rm -f "$1/etc/resolv.conf" "$1/etc/hostname"' \
    --aptopt='Acquire::Check-Valid-Until "false"' bookworm "$archive" >&2
"${buildah[@]}" add --quiet "$container" "$archive" / >/dev/null
"${buildah[@]}" config --env PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$container"
"${buildah[@]}" commit --quiet "$container" "$image" >/dev/null
