"""From one object's JSON to its typed form."""

import re
import zlib
from collections import Counter
from functools import cache, lru_cache
from typing import Any
from unicodedata import normalize

import msgspec
from msgspec import Raw, Struct

from queues.manifests.errors import InputError
from queues.manifests.kinds import KIND_NAMES, kind_named
from queues.manifests.quantities import Amounts, Duration, Quantity, parse_duration, parse_quantity
from queues.manifests.schema.base import KubeObject, Lenient, Metadata
from queues.manifests.schema.configuration import Configuration, manager_container, read_controller
from queues.manifests.schema.kueue import GROUP
from queues.manifests.schema.workload import PodSets, Workload, validate_pod_sets
from queues.manifests.spelling import meant, refuse_slips
from queues.manifests.yaml_loading import AliasBudget, load_yaml, too_deep
lazy from queues.manifests.diagnosis import decode_untidy

Document = dict[str, Any]

_MOST_TEXTS_REMEMBERED = 50_000
_HOLDS_CONFIGURATION = re.compile(r"""apiVersion["']?: *["']?config\.kueue\.x-k8s\.io/""")


class Manifest(Struct, gc=False):
    """An object as it was written and as it is read. A cluster's Configuration and Controller have no name."""

    kind: str
    namespace: str
    name: str
    value: KubeObject
    json: Raw | bytes
    source: str

    @property
    def raw(self) -> bytes:
        return bytes(self.json)

    @property
    def subject(self) -> str:
        return f"{self.kind} {self.namespace}/{self.name}" if self.namespace else f"{self.kind} {self.name}".strip()

    def document(self) -> Document:
        """A fresh copy to edit. That of a Configuration may be its ConfigMap: see `configuration_in`."""
        return msgspec.json.decode(self.json, type=dict)


class _Head(Lenient):
    api_version: str = ""
    kind: str = ""


def configuration_in(config_map: Document, aliases: AliasBudget | None = None) -> tuple[str, Document] | None:
    """The key and the content of the Kueue Configuration that a ConfigMap holds."""
    data = config_map.get("data")
    for key, text in data.items() if isinstance(data, dict) else ():
        if isinstance(text, str) and _HOLDS_CONFIGURATION.search(text):
            try:
                content = load_yaml(text.encode(), aliases or AliasBudget())
            except InputError as error:
                raise InputError(error.problem, field=f"data[{key}]") from None
            match content:
                case {"kind": "Configuration", "apiVersion": str(version)} if version.startswith(f"config.{GROUP}/"):
                    return key, dict(content)
    return None


def _convert(kind: type, value: Any) -> object:
    if kind is Amounts:
        if not isinstance(value, dict):
            raise ValueError("must be a map from resource to quantity")
        return Amounts({resource: _amount(resource, amount) for resource, amount in value.items()})
    if kind is Quantity:
        return parse_quantity(value if isinstance(value, str | int | float) else "")
    if kind is Duration:
        return parse_duration(str(value))
    raise NotImplementedError(kind)


def _amount(resource: str, amount: Any) -> int:
    try:
        return int(parse_quantity(0 if amount is None else amount))
    except (ValueError, TypeError) as error:
        raise ValueError(f"{resource}: {error if isinstance(error, ValueError) else 'must be a quantity'}") from None


@cache
def _typed_decoder(kind: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(kind, dec_hook=_convert)


_decode_workload = msgspec.json.Decoder(Workload, dec_hook=_convert).decode
_decode_head = msgspec.json.Decoder(_Head).decode
# Equal for structs that read the same, whatever else their texts held.
fingerprint = msgspec.json.Encoder(order="deterministic", enc_hook=lambda value: type(value).__mro__[1](value)).encode


class Decoder:
    """Decodes the objects of one input, and collects what the user should hear of them."""

    def __init__(self, *, validate: bool = True, first_suffix: int = 0) -> None:
        self.validate = validate
        self.warnings: dict[str, str] = {}
        self.oddities: list[str] = []
        self.skipped: Counter[str] = Counter()
        # Set when what was passed over is a List, whose items are the caller's to decode.
        self.met_list = False
        self.aliases = AliasBudget()
        self._after_workload = False
        self._first_suffix = first_suffix
        self._pod_sets: dict[bytes, PodSets] = {}
        self._generated: Counter[str] = Counter()

    def decode(self, json: Raw | bytes, source: str) -> Manifest | None:
        """None for a kind that is not read."""
        try:
            return (self._after_workload and self._tidy_workload(json, source)) or self._decode(json, source)
        except InputError as error:
            raise error.within(source, _subject(json)) from None
        except RecursionError:
            raise too_deep().within(source) from None
        except UnicodeDecodeError, msgspec.DecodeError:
            raise InputError("has text that is not UTF-8, or a number that is out of range", source=source) from None

    def _tidy_workload(self, json: Raw | bytes, source: str) -> Manifest | None:
        """What follows a Workload is most often another, and guessing so saves a pass over its text."""
        try:
            workload = _decode_workload(json)
        except msgspec.ValidationError:
            return None
        if workload.kind != "Workload" or _kind_of(workload.api_version, "Workload") is not Workload:
            return None
        return self._checked(workload, json, source)

    def _decode(self, json: Raw | bytes, source: str) -> Manifest | None:
        try:
            head = _decode_head(json)
        except msgspec.ValidationError:
            hint = "; a job trace's name ends in .csv" if source.lower().endswith((".txt", ".out", ".log")) else ""
            raise InputError(f"holds something that is not a Kubernetes object{hint}") from None
        kind = _kind_of(head.api_version, head.kind)
        self._after_workload = kind is Workload
        if head.kind in ("ConfigMap", "Deployment") and (settings := self._settings(json, head.kind, source)):
            return settings
        if kind is None:
            self.met_list = head.kind.endswith("List")
            if not self.met_list:
                self.skipped[head.kind[:63]] += 1
            return None
        return self._checked(self._typed(json, kind, source), json, source)

    def _checked(self, value: KubeObject, json: Raw | bytes, source: str) -> Manifest | None:
        kind = type(value)
        if isinstance(value, Workload):
            value.spec.pod_sets = self._shared_pod_sets(value, source)
        elif self.validate and not kind.kept_whole and not value.metadata.served:
            refuse_slips(getattr(value, "spec", None), msgspec.json.decode(json).get("spec"), "spec")
        elif oddities := value.oddities():
            self.oddities += [f"{source}: {_subject(json)}: {oddity}" for oddity in oddities]
        if self.validate:
            value.validate()
        metadata = value.metadata
        if kind is Configuration:
            return Manifest(value.kind, "", "", value, json, source)
        if not metadata.name:
            return self._decode(self._with_generated_name(json, metadata), source)
        metadata.namespace = (metadata.namespace or "default") if kind.namespaced else ""
        return Manifest(value.kind, metadata.namespace, metadata.name, value, json, source)

    def _typed(self, json: Raw | bytes, kind: Any, source: str, path: str = "") -> Any:
        try:
            return _typed_decoder(kind).decode(json)
        except msgspec.ValidationError:
            # Only input that is untidy or wrong pays for finding out why.
            value, unknown_fields = decode_untidy(json, kind, _typed_decoder(kind).decode, path)
        for field in unknown_fields:
            message = f"{source}: {_subject(json) or 'Workload'}: {field}: is not a known field, and was ignored"
            self.warnings.setdefault(f"{kind}/{field}", message)
        return value

    def _shared_pod_sets(self, workload: Workload, source: str) -> PodSets:
        text = bytes(workload.spec.pod_sets_json)
        pod_sets = self._pod_sets.get(text)
        if pod_sets is None:
            pod_sets = self._typed(text, PodSets, source, "spec.podSets")
            if self.validate and not workload.metadata.served:
                refuse_slips(pod_sets, msgspec.json.decode(text), "spec.podSets")
            for pod_set in pod_sets:
                pod_set.template.metadata = Raw(b"null")
            key = fingerprint(pod_sets)
            if key not in self._pod_sets:
                if self.validate:
                    validate_pod_sets(pod_sets)
                self._pod_sets[key] = pod_sets
            pod_sets = self._pod_sets[key]
            # A real template has its job's name in it: such texts are long and never come twice.
            if len(text) < 1000 and len(self._pod_sets) < _MOST_TEXTS_REMEMBERED:
                self._pod_sets[text] = pod_sets
        return pod_sets

    def _settings(self, json: Raw | bytes, kind: str, source: str) -> Manifest | None:
        document = msgspec.json.decode(json)
        if kind == "Deployment" and (container := manager_container(document)):
            metadata = self._typed(msgspec.json.encode(document.get("metadata", {})), Metadata, source, "metadata")
            return Manifest("Controller", "", "", read_controller(metadata, container), json, source)
        if kind == "ConfigMap" and (found := configuration_in(document, self.aliases)):
            inner = self._decode(msgspec.json.encode(found[1]), source)
            assert inner is not None
            outer = self._typed(msgspec.json.encode(document.get("metadata", {})), Metadata, source, "metadata")
            inner.value.metadata.annotations |= outer.annotations
            return Manifest("Configuration", "", "", inner.value, json, source)
        return None

    def _with_generated_name(self, json: Raw | bytes, metadata: Metadata) -> bytes:
        prefix = metadata.generate_name
        if not prefix:
            raise InputError("is missing", field="metadata.name")
        self._generated[prefix] += 1
        document = msgspec.json.decode(json)
        suffix = (zlib.crc32(prefix.encode()) & 0x3FFFF) + self._first_suffix + self._generated[prefix]
        document["metadata"]["name"] = f"{prefix}{suffix:05x}"
        return msgspec.json.encode(document)


@lru_cache(maxsize=1024)
def _kind_of(api_version: str, kind: str) -> type[KubeObject] | None:
    for field, value in (("kind", kind), ("apiVersion", api_version)):
        if not value:
            raise InputError("is missing", field=field)
    group, _, version = api_version.rpartition("/")
    known = kind_named(kind)
    if known and group.endswith(GROUP) and version not in ("v1alpha1", "v1beta1", "v1beta2"):
        raise InputError(f"{api_version} is not a version that can be read: use v1beta1 or v1beta2", field="apiVersion")
    if known and known.group == group:
        return known
    if known and known.group.endswith(GROUP) and ("kueue" in group or not group):
        raise InputError(f"must be {known.group}/v1beta2 or v1beta1 for a {kind}", field="apiVersion")
    if known and not group:
        raise InputError(f"must start with {known.group}/ for a {kind}", field="apiVersion")
    if not known and not kind.endswith("List"):
        name = meant(normalize("NFKC", kind[:63]), (*KIND_NAMES, "ConfigMap")) or ""
        close = kind_named(name)
        if name not in ("", kind) and group == (close.group if close else ""):
            raise InputError(f"{kind[:63]} is not a known kind: did you mean {name}?", field="kind")
    return None


def _subject(json: Raw | bytes) -> str:
    """The kind and name of an object that may be wrong in any way."""
    try:
        document = msgspec.json.decode(json)
    except UnicodeDecodeError, msgspec.DecodeError, RecursionError:
        return ""
    match document:
        case {"metadata": dict(metadata)}:
            names = [metadata.get("namespace"), metadata.get("name") or metadata.get("generateName")]
            kind = str(document.get("kind") or "object")[:63]
            return f"{kind} {'/'.join(str(name)[:253] for name in names if name)}".strip()
        case {"kind": str(kind)}:
            return kind
    return ""
