#!/usr/bin/python3
"""validate.py SCHEMA FILE: checks each line of a JSON Lines file against a JSON Schema."""

import json
import sys
from pathlib import Path

import jsonschema


def main(schema_path: str, lines_path: str) -> int:
    schema = json.loads(Path(schema_path).read_text())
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
    sys.exit(main(*sys.argv[1:]))
