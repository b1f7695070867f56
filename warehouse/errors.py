"""The errors that a user can act on."""


class InputError(Exception):
    """A file, an option or a workspace is not as it must be. The message names the cause and the fix."""


class BusyError(Exception):
    """Another job is changing the workspace. Trying again later is safe."""
