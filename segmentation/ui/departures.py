"""Drops a visitor's data soon after they leave. Streamlit alone keeps it until someone else arrives."""

import asyncio
import ctypes
import gc
import sys
from typing import cast

import pyarrow as pa
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

KEPT_SECONDS = 120
_LOOK_EVERY = 5


def watch_this_visitor() -> None:
    context = get_script_run_ctx()
    if not (context and runtime.exists()):
        return
    server, visitor = runtime.get_instance(), context.session_id
    # Sessions may be closed only from the server's own loop.
    loop = cast(asyncio.Future[None], server.stopped).get_loop()

    def look(absent: int) -> None:
        if server.is_active_session(visitor):
            loop.call_later(_LOOK_EVERY, look, 0)
        elif absent < KEPT_SECONDS:
            loop.call_later(_LOOK_EVERY, look, absent + _LOOK_EVERY)
        else:
            server.close_session(visitor)
            loop.call_later(1, hand_back_memory)

    loop.call_soon_threadsafe(look, 0)


def hand_back_memory() -> None:
    """Allocators keep freed memory for later, which a host counts against the app."""
    gc.collect()
    pa.default_memory_pool().release_unused()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
