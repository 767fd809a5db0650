"""All that the dashboard needs of Streamlit beyond its public names.

requirements.txt keeps Streamlit to the versions that tests/ui/test_internals.py has passed on.
"""

import asyncio
from collections.abc import Callable
from typing import cast

from streamlit import config, runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx


def has_page() -> bool:
    """False on the thread that builds a download."""
    return get_script_run_ctx(suppress_warning=True) is not None


def limit_uploads(megabytes: int) -> None:
    """The uploader's own limit is kept by the browser alone."""
    config.set_option("server.maxUploadSize", megabytes)


def forget_upload(file_id: str) -> None:
    """Streamlit would keep every upload until the visitor leaves."""
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_file(context.session_id, file_id)  # type: ignore[attr-defined]


class Connection:
    """This visitor's link to the server. Its methods belong on the server's own loop, which `later` reaches."""

    def __init__(self, session_id: str) -> None:
        self._server, self._session_id = runtime.get_instance(), session_id
        self._loop = cast(asyncio.Future[None], self._server.stopped).get_loop()

    @classmethod
    def current(cls) -> Connection | None:
        context = get_script_run_ctx()
        return cls(context.session_id) if context and runtime.exists() else None

    def later(self, seconds: float, work: Callable[[], None]) -> None:
        self._loop.call_soon_threadsafe(self._loop.call_later, seconds, work)

    def is_open(self) -> bool:
        return self._server.is_active_session(self._session_id)

    def close(self) -> None:
        self._server.close_session(self._session_id)
