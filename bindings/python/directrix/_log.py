"""Sends the library's messages to `logging`, and what shaders printf to standard output."""

import _thread
import atexit
import logging

from ._native import NULL, CData, enum_value, ffi, lib, text

_logger = logging.getLogger("directrix")
_LEVELS = {
    lib.DRX_LOG_ERROR: logging.ERROR,
    lib.DRX_LOG_WARNING: logging.WARNING,
    lib.DRX_LOG_INFO: logging.INFO,
    lib.DRX_LOG_DEBUG: logging.DEBUG,
}


def _receive(_user: CData, level: int, message: CData) -> None:
    if level == lib.DRX_LOG_PRINT:
        print(text(message))
    else:
        _logger.log(_LEVELS[level], "%s", text(message))


def _pass_on(_kind: object, error: BaseException, _traceback: object) -> None:
    """No exception can cross the C frames, so Ctrl-C is signalled again for the caller."""
    if not isinstance(error, KeyboardInterrupt):
        raise error
    _thread.interrupt_main()


_callback = ffi.callback("drx_log_fn *", _receive, onerror=_pass_on)


def set_log_level(level: str) -> None:
    """Passes on messages up to "error", "warning", "print" (the default), "info" or "debug"."""
    lib.drx_log_set(enum_value("drx_log_level", level), _callback, NULL)


set_log_level("print")
atexit.register(lib.drx_log_set, lib.DRX_LOG_ERROR, NULL, NULL)
