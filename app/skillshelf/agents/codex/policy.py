"""Reads agents/openai.yaml, by which a skill can keep itself out of the catalog."""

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
    """Holds what the file says about listing the skill."""

    manual_only: bool = False
    for_other_products: bool = False
    error: str = ""  # why the client ignores the file


def policy_of(disk: Disk, folder: str) -> Policy:
    """Returns the policy of the skill whose real folder this is. Without a readable file, nothing is forbidden."""
    agents_folder = join(folder, "agents")
    if disk.own_kind(agents_folder) is Kind.MISSING:
        return Policy()
    try:
        return disk.read(join(agents_folder, "openai.yaml"), POLICY)
    except UnreadableError:
        return Policy()


def read_policy(content: bytes) -> Policy:
    """Returns the policy in a file's bytes. A fault in any section makes the client ignore the whole file."""
    try:
        fields = parse_fields(content.decode("utf-8"), known=("policy", "interface", "dependencies"))
        interface = _section(fields, "interface")
        dependencies = _section(fields, "dependencies")
        policy = _section(fields, "policy")
        _check_types(interface, dependencies)
        return Policy(
            manual_only=not _allows_implicit_use(policy),
            for_other_products=_is_for_other_products(policy),
        )
    except (InvalidYamlError, UnicodeDecodeError) as error:
        return Policy(error=str(error))


def _section(fields: dict[str, Any], key: str) -> dict[str, Any]:
    if is_null(fields.get(key)):
        return {}
    return as_map(fields[key], key)


def _check_types(interface: dict[str, Any], dependencies: dict[str, Any]) -> None:
    """Raises `InvalidYamlError` for a value of the wrong type in the sections that do not bear on the catalog."""
    for key in _INTERFACE:
        as_text(interface.get(key), f"interface.{key}")
    for tool in as_list(dependencies.get("tools"), "dependencies.tools"):
        as_map(tool, "an item of dependencies.tools")


def _allows_implicit_use(policy: dict[str, Any]) -> bool:
    value = policy.get("allow_implicit_invocation")
    if is_null(value):
        return True
    if not isinstance(value, Plain) or value not in _BOOLEANS:
        raise InvalidYamlError("policy.allow_implicit_invocation is not an unquoted true or false")
    return _BOOLEANS[value]


def _is_for_other_products(policy: dict[str, Any]) -> bool:
    products = as_list(policy.get("products"), "policy.products")
    if not products:
        return False
    if any(product not in _PRODUCTS for product in products):
        raise InvalidYamlError("policy.products names an unknown product")
    return all(product.lower() != "codex" for product in products)


POLICY = Reader("codex policy", Policy, read_policy)
