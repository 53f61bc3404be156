"""Read a config file, and undo what plain YAML would get wrong without a word."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from voxdecode.errors import InputError
from voxdecode.files import require_file

DEFAULT_CONFIG = Path("voxdecode.yaml")


class _Loader(yaml.SafeLoader):
    """Plain YAML reads 01 as 1, 010 as 8 and 1_2 as 12, and keeps the last of two equal keys."""

    def integer_or_text(self, node: yaml.ScalarNode) -> int | str:
        number = self.construct_yaml_int(node)
        return number if str(number) == node.value else node.value

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        lines: dict[str, int] = {}
        for key, _ in node.value:
            name, line = str(key.value), key.start_mark.line + 1
            if name in lines and name != "<<":
                raise InputError(
                    f"line {line}: the key '{name}' is also on line {lines[name]}. Keep one; "
                    "if a new list item starts here, put '- ' before it."
                )
            lines[name] = line
        return node


_Loader.add_constructor("tag:yaml.org,2002:int", _Loader.integer_or_text)


def read_config(path: str | Path, loader: type[yaml.SafeLoader] = _Loader) -> dict[str, Any]:
    path = Path(path)
    require_file(path)
    try:
        text = path.read_text(encoding="utf-8")
        # JSON may be indented with tabs, which YAML forbids.
        config = yaml.load(text.expandtabs() if text.lstrip().startswith("{") else text, loader)
    except UnicodeDecodeError:
        raise InputError(f"{path}: Snakemake reads only UTF-8. Save the config as that.") from None
    except InputError as error:
        raise InputError(f"{path}, {error}") from None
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


def as_written(config: dict[str, Any], paths: Iterable[str | Path]) -> dict[str, Any]:
    """Read again the keys that Snakemake took from these files, and keep those set otherwise."""
    written = dict(config)
    for path in paths:
        plain, exact = read_config(path, yaml.SafeLoader), read_config(path)
        written |= {
            key: exact[key] for key in exact if key in plain and plain[key] == config.get(key)
        }
    return written
