from collections.abc import Callable, Mapping
from datetime import datetime
from sys import intern
from typing import Annotated, ClassVar, Literal

from msgspec import Meta, Raw, Struct

from queues.manifests.errors import InputError, refuse_unless

Unread = Raw
UNREAD = Raw()
# A field that people indent one level off, in a struct whose other unknown fields are ignored.
type Misplaced = None

Time = Annotated[datetime, Meta(tz=True)]
Int32 = Annotated[int, Meta(ge=-(2**31), le=2**31 - 1)]
Count = Annotated[int, Meta(ge=0, le=2**31 - 1)]
Positive = Annotated[int, Meta(ge=1, le=2**31 - 1)]
NAME_PATTERN = r"^(?:[a-z0-9](?:[-a-z0-9.]{0,251}[a-z0-9])?)?\Z"
LABEL_VALUE_PATTERN = r"^(?:[A-Za-z0-9](?:[-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?\Z"
Name = Annotated[str, Meta(pattern=NAME_PATTERN, min_length=1)]
OptionalName = Annotated[str, Meta(pattern=NAME_PATTERN)]
LabelValue = Annotated[str, Meta(pattern=LABEL_VALUE_PATTERN)]


class Lenient(Struct, rename="camel", gc=False):
    """Declares what is read; other fields are ignored."""


class Strict(Lenient, forbid_unknown_fields=True):
    """Declares every field that the API has, so that a stray one is noticed."""


class Owner(Lenient):
    api_version: str = ""
    kind: str = ""
    name: str = ""
    uid: str = ""
    controller: bool = False


class Metadata(Strict):
    name: OptionalName = ""
    namespace: OptionalName = ""
    uid: str = ""
    creation_timestamp: Time | None = None
    deletion_timestamp: Time | None = None
    labels: dict[str, str] = {}
    annotations: dict[str, str] = {}
    owner_references: tuple[Owner, ...] = ()
    generate_name: str = ""
    resource_version: Unread = UNREAD
    generation: Unread = UNREAD
    finalizers: Unread = UNREAD
    managed_fields: Unread = UNREAD
    self_link: Unread = UNREAD
    deletion_grace_period_seconds: Unread = UNREAD

    @property
    def served(self) -> bool:
        """Whether it comes from an API server, which has dealt with its unknown fields."""
        return bool(self.generation or self.resource_version)


class Condition(Lenient):
    type: str
    status: str
    reason: str = ""
    message: str = ""
    last_transition_time: Time | None = None

    def __post_init__(self) -> None:
        # The same few words are a tenth of a large dump's memory.
        self.type, self.status, self.reason = intern(self.type), intern(self.status), intern(self.reason)


class Status(Lenient):
    conditions: tuple[Condition, ...] = ()

    def condition(self, kind: str) -> Condition | None:
        return next((condition for condition in self.conditions if condition.type == kind), None)

    def holds(self, kind: str) -> Condition | None:
        """The condition, if it is true."""
        for condition in self.conditions:
            if condition.type == kind and condition.status == "True":
                return condition
        return None


class KubeObject(Strict, kw_only=True):
    group: ClassVar[str] = ""
    namespaced: ClassVar[bool] = False
    # Whether an import keeps the whole object or only its declared fields, and in that case whether all its labels.
    kept_whole: ClassVar[bool] = False
    labels_read: ClassVar[bool] = False
    # Other people's annotations that an import keeps, because they bear on scheduling.
    annotations_read: ClassVar[tuple[str, ...]] = ()
    # Our annotations on this kind, each with the parser that must accept it.
    annotation_parsers: ClassVar[Mapping[str, Callable[[str], object]]] = {}

    api_version: str
    kind: str
    metadata: Metadata

    @property
    def version(self) -> str:
        return self.api_version.rpartition("/")[2]

    def validate(self) -> None:
        """Raise InputError for what the API server would refuse beyond types and ranges."""
        annotations = self.metadata.annotations
        for key, parse in self.annotation_parsers.items():
            if key in annotations:
                try:
                    parse(annotations[key])
                except ValueError as error:
                    raise InputError(str(error), field=f"metadata.annotations[{key}]") from None

    def oddities(self) -> list[str]:
        """What the API server accepts although it cannot have been meant, each as `field: problem`."""
        return []


class Requirement(Strict):
    key: str
    operator: Literal["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"]
    values: tuple[str, ...] = ()

    def matches(self, labels: Mapping[str, str]) -> bool:
        value = labels.get(self.key)
        match self.operator:
            case "In":
                return value in self.values
            case "NotIn":
                return value not in self.values
            case "Exists":
                return value is not None
            case "DoesNotExist":
                return value is None
        return value is not None and len(self.values) == 1 and compares(value, self.operator, self.values[0])


class LabelSelector(Strict):
    match_labels: dict[str, str] = {}
    match_expressions: tuple[Requirement, ...] = ()

    def matches(self, labels: Mapping[str, str]) -> bool:
        return self.match_labels.items() <= labels.items() and all(
            requirement.matches(labels) for requirement in self.match_expressions
        )


def compares(left: str, operator: str, right: str) -> bool:
    """`Gt` and `Lt`, which hold only between integers."""
    try:
        return int(left) > int(right) if operator == "Gt" else int(left) < int(right)
    except ValueError:
        return False


def refuse_repeats(names: list[str], field: str) -> None:
    seen: set[str] = set()
    for name in names:
        refuse_unless(name not in seen, field, f"{name} is listed more than once")
        seen.add(name)


def epoch(time: datetime | None) -> int | None:
    return None if time is None else int(time.timestamp())
