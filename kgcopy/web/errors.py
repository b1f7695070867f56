"""Every failure leaves as JSON: `{"error": "the cause and the fix"}`."""

from dataclasses import dataclass

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from recall.curation.wording import RefusalError
from warehouse.errors import BusyError, InputError, JobError

PROBLEMS_SHOWN = 5


@dataclass(frozen=True)
class Failure:
    error: str


def add_error_handlers(app: FastAPI) -> None:
    @app.exception_handler(InputError)
    async def bad_input(request: Request, error: InputError) -> JSONResponse:
        return _failure(400, str(error))

    @app.exception_handler(RefusalError)
    async def refusal(request: Request, error: RefusalError) -> JSONResponse:
        return JSONResponse({"error": error.wording.en, "error_zh": error.wording.zh, "code": error.code}, 400)

    @app.exception_handler(RequestValidationError)
    async def bad_field(request: Request, error: RequestValidationError) -> JSONResponse:
        problems = (f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}." for problem in error.errors())
        return _failure(422, " ".join(list(problems)[:PROBLEMS_SHOWN]))

    @app.exception_handler(BusyError)
    @app.exception_handler(JobError)  # a worker died, and the next request starts another
    async def busy(request: Request, error: BusyError | JobError) -> JSONResponse:
        return _failure(503, str(error), {"Retry-After": "1"})

    @app.exception_handler(HTTPException)
    async def bad_request(request: Request, error: HTTPException) -> JSONResponse:
        return _failure(error.status_code, error.detail, dict(error.headers or {}))

    @app.exception_handler(Exception)
    async def fault(request: Request, error: Exception) -> JSONResponse:
        return _failure(500, "kgcopy failed. The server's log has the details.")


def _failure(status: int, message: str, headers: dict[str, str] | None = None) -> JSONResponse:
    encodable = message.encode(errors="replace").decode()  # it may quote half a surrogate pair
    return JSONResponse({"error": encodable}, status, headers)
