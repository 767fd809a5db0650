"""AppTest's switch_page skips an app.py that has a pages folder beside it, so the tests start here."""

import runpy

from segmentation.home import HOME

runpy.run_path(str(HOME / "app.py"), run_name="__main__")
