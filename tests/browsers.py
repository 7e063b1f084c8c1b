"""Real browsers, for the tests of pages. Playwright drives Debian's own builds, and downloads none."""

import contextlib
import shutil

import pytest

PATIENCE_MS = 120_000  # a cold cache compiles the search during the first move
# The headless shell is Chromium without its windows, and takes half the time.
_PROGRAMS = {
    "chromium": ("chromium-headless-shell", "chromium", "chromium-browser"),
    "firefox": ("firefox-esr", "firefox"),
}
# Drawing in software, and starting a process for each page, would take much of these tests' time.
_OPTIONS = {
    "chromium": {"args": ["--disable-gpu", "--disable-software-rasterizer"]},
    "firefox": {
        "channel": "moz-firefox",  # it speaks WebDriver BiDi, and so needs no patched Firefox
        "firefox_user_prefs": {
            "browser.newtab.preload": False,
            "dom.ipc.keepProcessesAlive.web": 1,
            "dom.ipc.processCount": 1,
            "dom.ipc.processPrelaunch.enabled": False,
            "fission.autostart": False,
            "layout.frame_rate": 20,
        },
    },
}
BROWSERS = ["chromium", pytest.param("firefox", marks=pytest.mark.release)]
LAPTOP = {"width": 1000, "height": 620}
PHONE = {"viewport": {"width": 390, "height": 700}, "has_touch": True}
CHROMIUM_ONLY = pytest.mark.parametrize("browser", ["chromium"], indirect=True)


def program_of(name):
    program = next(filter(None, map(shutil.which, _PROGRAMS[name])), None)
    if program is None:
        # Only a release asks for Firefox, and it must not pass without it.
        give_up = pytest.fail if name == "firefox" else pytest.skip
        give_up(f"{name} is not on the PATH: on Debian, run apt-get install {_PROGRAMS[name][0]}")
    return program


@contextlib.contextmanager
def launched(name):
    playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    playwright.expect.set_options(timeout=PATIENCE_MS)
    options = {"executable_path": program_of(name), **_OPTIONS[name]}
    with (
        playwright.sync_playwright() as driver,
        contextlib.closing(getattr(driver, name).launch(**options)) as browser,
    ):
        yield browser
