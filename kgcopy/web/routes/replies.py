"""Suggested replies for customer service."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from kgcopy.replies.request import MESSAGE_CHARACTERS, Suggested, SuggestRequest
from kgcopy.web.limits import MOST_NAMES, fields_of
from kgcopy.web.service import Served

Message = Annotated[str, Field(max_length=MESSAGE_CHARACTERS)]
Messages = Annotated[list[Message], Field(max_length=MOST_NAMES)]

router = APIRouter(tags=["replies"])


class Chat(fields_of(SuggestRequest, earlier=Messages)):
    message: Message = Field(examples=["什么时候发货"])


@router.post("/replies")
async def replies(service: Served, chat: Chat) -> Suggested:
    """Up to three replies to a buyer's message. Where there are none, there is a `reason`."""
    options = chat.model_dump(exclude={"message"})
    return (await service.replies.run(service.workspace.suggest_replies, chat.message, **options))[0]
