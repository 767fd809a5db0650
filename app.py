"""The dashboard: navigation, and the one place where errors become messages."""

from segmentation.ui import frame, messages

page = frame.set_up()
with messages.error_boundary():
    frame.restore_and_share(page)
    page.run()
