"""Starts Streamlit for this computer alone."""

import os
import socket
import sys

lazy from streamlit.web import cli

from segmentation.errors import SegmentationError
from segmentation.home import DEMO_VARIABLE, HOME


def launch(port: int, demo: bool) -> None:
    with socket.socket() as probe:
        if probe.connect_ex(("127.0.0.1", port)) == 0:
            raise SegmentationError(f"Port {port} is in use.", "Stop the other program, or choose another with --port.")

    if demo:
        os.environ[DEMO_VARIABLE] = "1"
    # Set here and not in config.toml, which hosts read too.
    local = ["--server.address=127.0.0.1", "--server.allowedHosts=localhost", "--server.allowedHosts=127.0.0.1"]
    sys.argv = ["streamlit", "run", str(HOME / "app.py"), f"--server.port={port}", *local]
    cli.main()
