"""Keeps a tab's work through a reload or a lost connection, in memory, on the analyst's own computer.

Work is found by two keys: one in the address, which tells tabs apart, and a secret one in a cookie. So an address
that is passed on gives nobody the data.
"""

import re
import secrets
import threading
from dataclasses import dataclass

import streamlit as st

from segmentation.ui.internals import Connection
from segmentation.ui.session import Session, current_session

KEPT_SECONDS = 12 * 3600
MOST_ABSENT = 6


@dataclass(frozen=True)
class _Kept:
    session: Session
    connection: Connection


_shelf: dict[tuple[str, str], _Kept] = {}
_lock = threading.Lock()


def cookie_name() -> str:
    """Browsers share cookies between ports."""
    return f"segmentation-{st.get_option('server.port')}"


def arrive(connection: Connection) -> bool:
    """Gives this visitor their keys, and returns whether earlier work was found under them."""
    secret, tab = str(st.context.cookies.get(cookie_name())), st.query_params.get("tab", "")
    secret = secret if re.fullmatch("[0-9a-f]{32}", secret) else secrets.token_hex(16)
    with _lock:
        kept = _shelf.get((secret, tab))
        if kept:
            st.session_state["session"] = kept.session.copy()
        # A duplicated tab goes its own way.
        if not kept or kept.connection.is_open():
            tab = secrets.token_hex(3)
        _shelf.pop((secret, tab), None)
        _shelf[secret, tab] = _Kept(current_session(), connection)
        absent = [keys for keys, each in _shelf.items() if not each.connection.is_open()]
        for keys in sorted(absent, key=lambda keys: _shelf[keys].session.workspace.mark != "")[:-MOST_ABSENT]:
            del _shelf[keys]
    st.session_state["secret"], st.session_state["tab_key"] = secret, tab
    return kept is not None


def leave(connection: Connection) -> None:
    """Results can be made again, so only the files and the choices wait for the visitor's return."""
    with _lock:
        for kept in _shelf.values():
            if kept.connection is connection:
                for cache in kept.session.workspace.caches:
                    cache.clear()
    connection.later(KEPT_SECONDS, lambda: _forget(connection))


def _forget(connection: Connection) -> None:
    with _lock:
        for keys in [keys for keys, kept in _shelf.items() if kept.connection is connection]:
            del _shelf[keys]
