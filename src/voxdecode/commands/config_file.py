"""Read a config file as Snakemake will, and explain what it would stumble on."""

from pathlib import Path
from typing import Any

import yaml

from voxdecode.errors import InputError
from voxdecode.inputs.files import require_file

DEFAULT_CONFIG = Path("voxdecode.yaml")


def read_config(path: str | Path) -> dict[str, Any]:
    path = Path(path)
    require_file(path)
    try:
        text = path.read_text(encoding="utf-8")
        # JSON may be indented with tabs, which YAML forbids.
        config = yaml.safe_load(text.expandtabs() if text.lstrip().startswith("{") else text)
    except UnicodeDecodeError:
        raise InputError(f"{path}: Snakemake reads only UTF-8. Save the config as that.") from None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise InputError(
            f"{path}{f', line {mark.line + 1}' if mark else ''}: this is not valid YAML "
            f"({getattr(error, 'problem', error)}). Indent with spaces, and put single quotes "
            "around text with a colon, braces or backslashes."
        ) from None
    if not isinstance(config, dict):
        raise InputError(f"{path}: it holds no keys. Write a config with `voxdecode init FOLDER`.")
    return config
