"""Finds and parses the files. Every command comes here, so it imports nothing slow."""

from pathlib import Path
from typing import Any

from platformdirs import user_config_path

from piyaz_gql.client import ExitCode, Failure
from piyaz_gql.client.failures import file_failure

FILE_NAME = "piyaz.toml"


def user_file() -> Path:
    return user_config_path("piyaz-gql") / FILE_NAME


def checkout_file(folder: Path) -> Path | None:
    """Where the file of the checkout that holds `folder` is, or would be."""
    tops = (top for top in (folder, *folder.parents) if (top / ".git").exists())
    return next((top / FILE_NAME for top in tops), None)


def read_table(path: Path | None) -> dict[str, Any]:
    if path is None or not path.is_file():
        return {}
    import tomllib

    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise file_failure("read", path, error) from None
    except UnicodeDecodeError:
        raise bad_file(path, "It is not UTF-8 text.") from None
    except tomllib.TOMLDecodeError as error:
        raise bad_file(path, f"It is not TOML: {error}.") from None


def read_text_value(path: Path | None, key: str) -> str | None:
    value = read_table(path).get(key)
    if path and not isinstance(value, str | None):
        raise bad_file(path, f"`{key}` must be a text in quotes.")
    return value


def default_project(folder: Path) -> str | None:
    ours = read_text_value(checkout_file(folder), "project")
    return ours or read_text_value(user_file(), "project")


def bad_file(path: Path, *problems: str) -> Failure:
    return Failure("\n".join(f"{path}: {problem}" for problem in problems), ExitCode.USAGE)
