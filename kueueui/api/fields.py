from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

ID_PATTERN = "[0-9]{1,18}"
ANY_OBJECT = {200: OpenApiTypes.OBJECT}


def validated(serializer: type[serializers.Serializer[Any]], data: object, **context: object) -> Any:
    form = serializer(data=data, context=context)
    form.is_valid(raise_exception=True)
    return form.validated_data


@extend_schema_field({"type": "string", "format": "uri", "description": "Its page."})
class PageField(serializers.ReadOnlyField):
    def __init__(self) -> None:
        super().__init__(source="get_absolute_url")

    def to_representation(self, value: Any) -> Any:
        return self.context["request"].build_absolute_uri(value)


@extend_schema_field({"type": "string", "nullable": True, "description": "Why it failed."})
class ErrorField(serializers.ReadOnlyField):
    def to_representation(self, value: Any) -> Any:
        return value or None
