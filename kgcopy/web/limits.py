"""How large a request may be, and the field types that hold it to that."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from recall.search.query import LONGEST_TAG
from warehouse.reading.catalog import MAX_TITLE_CHARACTERS

BODY_BYTES = 64 * 1024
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
