"""Drawing text that may hold a user's words. Streamlit reads Markdown nearly everywhere, so nothing goes in raw."""

import html
import re

import streamlit as st


def safe(text: str) -> str:
    """For labels and alerts. Escaping alone still lets bare addresses link and :smile: or -> change."""
    joined = re.sub(
        r"(?<=:)(?=[\w/+-])|(?<=www)(?=\.)|(?<=\w)(?=@)|(?<=[-<>])(?=[->=])", "\u2060", " ".join(text.split())
    )
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", joined)


def say(text: str, style: str = "", role: str = "paragraph") -> None:
    st.html(f'<p class="sg-text {style and "sg-" + style}" role="{role}">{html.escape(text)}</p>')


def heading(title: str, sentence: str = "") -> None:
    st.html(f'<h2 class="sg-heading">{html.escape(title)}</h2><p class="sg-text">{html.escape(sentence)}</p>')


def strip(parts: list[str]) -> None:
    st.html(f'<div class="sg-strip">{"".join(f"<span>{html.escape(part)}</span>" for part in parts)}</div>')
