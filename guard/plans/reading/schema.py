"""A JSON Schema for editors. It knows the fields, but not the rules between tasks."""

from typing import Any

from guard.plans.fields import OPTIONS, PLAN, TASK, Field


def _object(fields: dict[str, Field], **sections: dict[str, Any]) -> dict[str, Any]:
    """`sections` are the schemas of those fields that hold fields themselves."""
    properties = {}
    for name, field in fields.items():
        properties[name] = {"description": field.about, **sections.get(name, field.type.schema)}
    required = [name for name, field in fields.items() if field.required]
    return {"type": "object", "properties": properties, "required": required}


def schema() -> dict[str, Any]:
    tasks = {"type": "array", "items": {"$ref": "#/definitions/task"}}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Delegation plan",
        "definitions": {"task": _object(TASK)},
        "if": {"type": "array"},
        "then": tasks,
        "else": _object(PLAN, tasks=tasks, options=_object(OPTIONS)),
    }
