"""The exceptions: one for each drx_status, with the library's text."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._reflection import Diagnostic


class Error(Exception):
    """The base of every error that Directrix raises."""


class InvalidArgumentError(Error, ValueError):
    """The call breaks a rule of this API, D3D or DirectML."""


class DTypeError(InvalidArgumentError, TypeError):
    """A value's type is not the one that the shader or operator takes."""


class UnsupportedError(Error, NotImplementedError):
    """The call is legal, but this device or release cannot do it."""


class NotFoundError(Error, LookupError):
    """A file, device or compiler is missing."""


class MissingFileError(NotFoundError, FileNotFoundError):
    """There is no file at a shader's path."""


class OutOfMemoryError(Error, MemoryError):
    """The host or the device has no more memory."""


class FileError(Error, OSError):
    """A file could not be read or written."""


class CompileError(Error):
    """A shader does not compile. The text is the compiler's."""

    diagnostics: tuple[Diagnostic, ...] = ()


class WaitTimeoutError(Error, TimeoutError):
    """The time is up. The work goes on; wait again."""


class DeviceLostError(Error):
    """The device has stopped working."""


class InternalError(Error):
    """A fault in Directrix or the driver."""
