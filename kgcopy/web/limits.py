"""How large a request may be, and the field types that hold it to that."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, create_model

from kgcopy.runtime.options import REQUIRED, Paths, Texts, options_of
from warehouse.inputs import LONGEST_TAG, MAX_TITLE_CHARACTERS

BODY_BYTES = 64 * 1024
UPLOAD_BYTES = 200 * 2**20
QUERY_BYTES = 16 * 1024
MOST_TITLES = 20
MOST_NAMES = 100
MOST_PRODUCTS = 200

Name = Annotated[str, Field(min_length=1, max_length=LONGEST_TAG)]  # a tag, an id, a word, a category
Names = Annotated[list[Name], Field(max_length=MOST_NAMES)]
Title = Annotated[str, Field(min_length=1, max_length=MAX_TITLE_CHARACTERS)]
Titles = Annotated[list[Title], Field(max_length=MOST_TITLES)]
Count = Annotated[int, Field(ge=1, le=MOST_PRODUCTS)]
Price = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class Fields(BaseModel):
    """A misspelt field is an error: to ignore it could turn a ban on one shelf into a ban on all."""

    model_config = ConfigDict(extra="forbid")


def fields_of(request: type, renamed: Mapping[str, str] | None = None, **types: Any) -> Any:
    """Return the model of a request's options over HTTP. `types` stand in for the server's usual limits."""
    usual = {str: Name, Texts: Names, int: Count, float: Price, bool: bool}
    fields: dict[str, Any] = {}
    for it in options_of(request):
        if it.local or it.type == Paths:
            continue
        kind: Any = types.get(it.name, usual[it.type])
        if it.choices:  # the request checks them, and its message names the choices
            kind = Annotated[kind, Field(json_schema_extra={"enum": list(it.choices)})]
        default = ... if it.default is REQUIRED else list(it.default) if it.type == Texts else it.default
        if it.least is not None:
            kind = Annotated[kind, Field(ge=it.least, le=it.most) if it.most else Field(ge=it.least)]
        described = Field(default, alias=(renamed or {}).get(it.name), description=it.help)
        fields[it.name] = (kind | None if default is None else kind, described)
    return create_model(f"{request.__name__}Fields", __base__=Fields, **fields)
