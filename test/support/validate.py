#!/usr/bin/python3
"""validate.py [--strict] SCHEMA FILE: checks each line of a JSON Lines file against a JSON Schema."""

import json
import sys
from pathlib import Path

import jsonschema


def close(part: dict) -> dict:
    """Makes an object refuse the members that it does not list, and a list of examples all that is allowed."""
    if "examples" in part:
        part["enum"] = part["examples"]
    return {"additionalProperties": False, **part} if "properties" in part else part


def main(schema_path: str, lines_path: str, strict: bool) -> int:
    schema = json.loads(Path(schema_path).read_text(), object_hook=close if strict else None)
    validator_class = jsonschema.validators.validator_for(schema)
    validator_class.check_schema(schema)
    validator = validator_class(schema)
    status = 0
    for number, line in enumerate(Path(lines_path).read_bytes().splitlines(), 1):
        for error in validator.iter_errors(json.loads(line.decode())):
            print(f"report {number}: {'.'.join(map(str, error.absolute_path))}: {error.message[:300]}")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[-2], sys.argv[-1], "--strict" in sys.argv))
