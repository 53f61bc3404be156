"""Where the workflow's own files are, and safe names for the files that it writes."""

import hashlib
import re
from pathlib import Path

PACKAGE = Path(__file__).parent
# A wheel carries the Snakefile and its folders; an editable install finds them in the checkout.
WORKFLOW_ROOT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]


def file_name(text: str) -> str:
    """Turn a user's name for something into one path component that no other name shares."""
    plain = re.sub(r"[^A-Za-z0-9_-]", "_", text)[:60]
    if plain == text:
        return text
    return f"{plain}-{hashlib.sha256(text.encode()).hexdigest()[:8]}"
