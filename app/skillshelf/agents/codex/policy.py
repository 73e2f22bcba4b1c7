"""agents/openai.yaml, by which a skill can keep itself out of the catalog."""

from typing import Any, NamedTuple

from skillshelf.agents.codex.typed_yaml import as_list, as_map, as_text, parse_fields
from skillshelf.formats.frontmatter import is_null
from skillshelf.formats.yaml_tree import InvalidYamlError, Plain
from skillshelf.model.disk import Disk, Kind, Reader, join
from skillshelf.model.errors import UnreadableError

_BOOLEANS = {"true": True, "True": True, "TRUE": True, "false": False, "False": False, "FALSE": False}
_PRODUCTS = ("codex", "CODEX", "chatgpt", "CHATGPT", "atlas", "ATLAS")
_INTERFACE = ("display_name", "short_description", "icon_small", "icon_large", "brand_color", "default_prompt")


class Policy(NamedTuple):
    manual_only: bool = False
    for_other_products: bool = False
    error: str = ""  # why the client ignores the file


def read_policy(content: bytes) -> Policy:
    try:
        fields = parse_fields(content.decode("utf-8"), ("policy", "interface", "dependencies"))
        interface, dependencies, policy = (_section(fields, key) for key in ("interface", "dependencies", "policy"))
        for key in _INTERFACE:
            as_text(interface.get(key), f"interface.{key}")
        for tool in as_list(dependencies.get("tools"), "dependencies.tools"):
            as_map(tool, "an item of dependencies.tools")
        return Policy(not _allows_implicit_use(policy), _is_for_other_products(policy))
    except (InvalidYamlError, UnicodeDecodeError) as error:
        return Policy(error=str(error))


def _section(fields: dict[str, Any], key: str) -> dict[str, Any]:
    return {} if is_null(fields.get(key)) else as_map(fields[key], key)


def _allows_implicit_use(policy: dict[str, Any]) -> bool:
    if is_null(value := policy.get("allow_implicit_invocation")):
        return True
    if not isinstance(value, Plain) or value not in _BOOLEANS:
        raise InvalidYamlError("policy.allow_implicit_invocation is not an unquoted true or false")
    return _BOOLEANS[value]


def _is_for_other_products(policy: dict[str, Any]) -> bool:
    products = as_list(policy.get("products"), "policy.products")
    if any(product not in _PRODUCTS for product in products):
        raise InvalidYamlError("policy.products names an unknown product")
    return bool(products) and "codex" not in map(str.lower, products)


POLICY = Reader("codex policy", Policy, read_policy)


def policy_of(disk: Disk, folder: str) -> Policy:
    """`folder` is the skill's real one."""
    if disk.own_kind(agents := join(folder, "agents")) is Kind.MISSING:
        return Policy()
    try:
        return disk.read(join(agents, "openai.yaml"), POLICY)
    except UnreadableError:
        return Policy()
