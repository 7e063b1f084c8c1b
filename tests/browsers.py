"""Real browsers, for the tests of pages. Playwright drives Debian's own builds, and downloads none."""

import contextlib
import shutil

import pytest

PATIENCE_MS = 15_000  # a cold cache compiles the search during the first move
_PROGRAMS = {"chromium": ("chromium", "chromium-browser"), "firefox": ("firefox-esr", "firefox")}
PHONE = {"viewport": {"width": 390, "height": 700}, "has_touch": True}
CHROMIUM_ONLY = pytest.mark.parametrize("browser", ["chromium"], indirect=True)


@contextlib.contextmanager
def launched(name):
    playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    if not (program := next(filter(None, map(shutil.which, _PROGRAMS[name])), None)):
        pytest.skip(f"{name} is not on the PATH")
    playwright.expect.set_options(timeout=PATIENCE_MS)
    with playwright.sync_playwright() as driver:
        # This channel speaks WebDriver BiDi, and so needs no patched Firefox.
        channel = "moz-firefox" if name == "firefox" else None
        with contextlib.closing(
            getattr(driver, name).launch(executable_path=program, channel=channel)
        ) as browser:
            yield browser
