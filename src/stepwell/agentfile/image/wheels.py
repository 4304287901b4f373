"""Wheels of what is installed here. Stepwell is on no index, and its source tree may be long gone."""

import base64
import hashlib
import importlib.metadata
import importlib.util
import io
import zipfile
from collections.abc import Sequence
from pathlib import Path

from stepwell.errors import UsageError

COMPAT_PACKAGES = ("aixtools", "azad", "lf_toolkit", "ninetrix")
_WHEEL = "Wheel-Version: 1.0\nGenerator: stepwell\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def wheel_of(distribution: str, packages: Sequence[str]) -> tuple[str, bytes]:
    """Its file name and content. The same files give the same bytes, so that an engine's cache holds."""
    try:
        installed = importlib.metadata.distribution(distribution)
    except importlib.metadata.PackageNotFoundError:
        raise UsageError(f"The image needs {distribution}, which is not installed. Install it with pip.") from None
    stem = f"{distribution.replace('-', '_')}-{installed.version}"
    files = {name: data for package in packages for name, data in _files_of(package).items()}
    texts = {name: installed.read_text(name) for name in ("METADATA", "entry_points.txt", "licenses/LICENSE")}
    files |= {f"{stem}.dist-info/{name}": text.encode() for name, text in (texts | {"WHEEL": _WHEEL}).items() if text}
    record = f"{stem}.dist-info/RECORD"
    lines = [f"{name},sha256={_digest(data)},{len(data)}" for name, data in files.items()]
    files[record] = "\n".join([*lines, f"{record},,\n"]).encode()
    with zipfile.ZipFile(wheel := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return f"{stem}-py3-none-any.whl", wheel.getvalue()


def _files_of(package: str) -> dict[str, bytes]:
    spec = importlib.util.find_spec(package)
    if spec is None or spec.origin is None:
        raise UsageError(f"The package {package} is missing. Install Stepwell again.")
    folder = Path(spec.origin).parent
    names = {path.relative_to(folder.parent): path for path in sorted(folder.rglob("*")) if path.is_file()}
    return {
        name.as_posix(): path.read_bytes()
        for name, path in names.items()
        if not any(part.startswith(".") or part == "__pycache__" for part in name.parts)
    }


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
