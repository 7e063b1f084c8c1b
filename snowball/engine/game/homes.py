"""The module that made a game or an evaluator, which another process imports to make it again."""

import contextlib
import importlib
import inspect


def is_ours(module: str) -> bool:
    """Whether a module comes with Snowball."""
    return module.partition(".")[0] in ("snowball", "morris") and not module.endswith("__main__")


def module_being_run() -> str:
    """The innermost module whose top level is running."""
    frame = inspect.currentframe()
    while frame and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    name = frame.f_globals.get("__name__", "__main__") if frame else "__main__"
    # Importing a package's `__main__` would run its program.
    return "__main__" if name.endswith(("__main__", "__mp_main__")) else name


def run_module(name: str) -> None:
    with contextlib.suppress(ImportError):
        importlib.import_module(name)
