"""Every failure leaves as JSON: `{"error": "the cause and the fix", "error_zh": "the same in Chinese"}`."""

from dataclasses import dataclass
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from kgcopy.web.chinese import in_chinese
from recall.curation.wording import RefusalError
from warehouse.errors import BusyError, InputError, JobError

PROBLEMS_SHOWN = 5
_BAD_FIELD = {  # by pydantic's type of error
    "greater_than_equal": "数值不能小于 {ge}。",
    "less_than_equal": "数值不能大于 {le}。",
    "string_too_long": "最多 {max_length} 个字。",
    "too_long": "一次最多 {max_length} 项。",
    **dict.fromkeys(["missing", "string_too_short"], "有必填项没有填写。"),
    **dict.fromkeys(["int_parsing", "int_from_float"], "请填写整数。"),
}


@dataclass(frozen=True)
class Failure:
    error: str
    error_zh: str | None = None
    code: str | None = None  # of a refusal
    field: str | None = None  # the first that is not valid


def add_error_handlers(app: FastAPI) -> None:
    @app.exception_handler(InputError)
    async def bad_input(request: Request, error: InputError) -> JSONResponse:
        return failure(400, str(error))

    @app.exception_handler(RefusalError)
    async def refusal(request: Request, error: RefusalError) -> JSONResponse:
        return failure(400, error.wording.en, error_zh=error.wording.zh, code=error.code)

    @app.exception_handler(RequestValidationError)
    async def bad_field(request: Request, error: RequestValidationError) -> JSONResponse:
        problems = error.errors()[:PROBLEMS_SHOWN]
        english = " ".join(f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}." for problem in problems)
        return failure(
            422, english, error_zh="".join(map(_field_in_chinese, problems)), field=str(problems[0]["loc"][-1])
        )

    @app.exception_handler(BusyError)
    @app.exception_handler(JobError)  # a worker died, and the next request starts another
    async def busy(request: Request, error: BusyError | JobError) -> JSONResponse:
        return failure(503, str(error), {"Retry-After": "1"})

    @app.exception_handler(HTTPException)
    async def bad_request(request: Request, error: HTTPException) -> JSONResponse:
        return failure(error.status_code, error.detail, dict(error.headers or {}))

    @app.exception_handler(Exception)
    async def fault(request: Request, error: Exception) -> JSONResponse:
        return failure(500, "kgcopy failed. The server's log has the details.")


def _field_in_chinese(problem: dict[str, Any]) -> str:
    return _BAD_FIELD.get(problem["type"], "填写的内容无效。").format_map(problem.get("ctx", {}))


def failure(status: int, message: str, headers: dict[str, str] | None = None, **more: str) -> JSONResponse:
    texts = {"error": message, "error_zh": in_chinese(message) or f"没有成功，原因（英文）：{message}", **more}
    # Each may quote half a surrogate pair.
    return JSONResponse({name: text.encode(errors="replace").decode() for name, text in texts.items()}, status, headers)
