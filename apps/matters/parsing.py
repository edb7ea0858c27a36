"""JSON can say things that no database can store and no answer can repeat. They are refused at the door."""

import json
import math
import re
from collections.abc import Mapping
from typing import IO, Any

from rest_framework.exceptions import ParseError
from rest_framework.parsers import JSONParser

LARGEST = 2**63 - 1
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


class StorableJSONParser(JSONParser):
    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        try:
            text = stream.read().decode()
            body = json.loads(text, parse_int=_whole, parse_float=_finite, parse_constant=_finite)
            if _SURROGATE.search(text):  # In pairs, they are how JSON spells an emoji.
                json.dumps(body, ensure_ascii=False).encode()
        except UnicodeError as error:
            raise ParseError("The body is not valid Unicode in UTF-8.") from error
        except RecursionError as error:
            raise ParseError("The body is nested too deeply.") from error
        except ValueError as error:
            raise ParseError(f"JSON parse error - {error}") from error
        return body


def _whole(digits: str) -> int:
    if len(digits) > 20 or abs(number := int(digits)) > LARGEST:
        raise ValueError(f"the number {digits[:30]} is too large")
    return number


def _finite(digits: str) -> float:
    if not math.isfinite(number := float(digits)):
        raise ValueError(f"the number {digits[:30]} is not finite")
    return number
