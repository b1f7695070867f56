"""The errors that a user can act on."""


class InputError(Exception):
    """A file, an option or a workspace is not as it must be. The message names the cause and the fix."""


class BusyError(Exception):
    """Another job is changing the workspace. Trying again later is safe."""


class JobError(Exception):
    """The machine failed the work: a disk filled up, or a worker process died. Running it again resumes it."""


def check_text(text: str) -> str:
    """Python gives bytes that it could not decode as lone surrogates, which no table or file can hold."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        shown = text[max(error.start - 30, 0) : error.end + 30].encode(errors="backslashreplace").decode()
        raise InputError(f"{shown} is not valid Unicode. Give text and file names in UTF-8.") from None
    return text
