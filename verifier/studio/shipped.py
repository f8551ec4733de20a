"""What the studio takes from the repository: the built page, the manual, and games. A wheel holds copies of them."""

from __future__ import annotations

from pathlib import Path

from verifier.errors import Code, mistake

PAGE = Path(__file__).with_name("page")


def shipped(name: str) -> Path:
    """A folder at the top of the repository, such as `docs`."""
    packaged = Path(__file__).with_name("copies")
    return (packaged if packaged.exists() else Path(__file__).parents[2]) / name


def require_page() -> None:
    if not (PAGE / "index.html").is_file():
        hint = (
            "Building it needs Node.js 20 or later, with npm. Install that, and then install ruleproof again, "
            "with `pip install --force-reinstall --no-cache-dir`. In a checkout, `make page` is enough."
        )
        raise mistake(Code.USAGE, "this copy of ruleproof was installed without the studio's page", None, hint)
