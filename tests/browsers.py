"""Real browsers, for the tests of pages. Playwright drives Debian's own builds, and downloads none."""

import contextlib
import shutil

import pytest

PATIENCE_MS = 120_000  # a cold cache compiles the search during the first move
_PROGRAMS = {"chromium": ("chromium", "chromium-browser"), "firefox": ("firefox-esr", "firefox")}
BROWSERS = list(_PROGRAMS)
LAPTOP = {"width": 1000, "height": 620}
PHONE = {"viewport": {"width": 390, "height": 700}, "has_touch": True}
CHROMIUM_ONLY = pytest.mark.parametrize("browser", ["chromium"], indirect=True)


def program_of(name):
    program = next(filter(None, map(shutil.which, _PROGRAMS[name])), None)
    return program or pytest.skip(f"{name} is not on the PATH")


@contextlib.contextmanager
def launched(name):
    playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    playwright.expect.set_options(timeout=PATIENCE_MS)
    # This channel speaks WebDriver BiDi, and so needs no patched Firefox.
    options = {"executable_path": program_of(name), "channel": "moz-firefox" if name == "firefox" else None}
    with (
        playwright.sync_playwright() as driver,
        contextlib.closing(getattr(driver, name).launch(**options)) as browser,
    ):
        yield browser
