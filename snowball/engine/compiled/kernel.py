"""Functions compiled to the C calling convention on first use.

Kernels reach each other by address. One compiled search therefore serves every game and evaluator,
and each kernel is cached on its own.
"""

import contextlib
import functools
import pickle
import pkgutil
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from types import FunctionType
from typing import Any, Concatenate, ParamSpec, TypeVar

import numba
from llvmlite import ir
from numba.core import cgutils, datamodel, event
from numba.core.ccallback import CFunc
from numba.core.registry import cpu_target
from numba.core.sigutils import normalize_signature
from numba.extending import intrinsic, register_jitable

from snowball.engine.compiled.cache import kernel_folder
from snowball.engine.compiled.dependencies import fingerprint
from snowball.engine.compiled.diagnosis import call_kernel, diagnose, source_of
from snowball.errors import KernelError

F = TypeVar("F", bound=Callable[..., Any])
P = ParamSpec("P")
R = TypeVar("R")

# No reference counting, so no allocation; division by zero gives inf or NaN, not an exception.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "forceinline": True}
_compiling = threading.RLock()


def refuse_disabled_jit() -> None:
    if numba.config.DISABLE_JIT:
        raise KernelError(
            "kernels call each other by address, so they must be compiled: unset NUMBA_DISABLE_JIT"
        )


def inline(function: F) -> F:
    """Let kernels call a plain function. It is compiled into each caller."""
    register_jitable(**_OPTIONS)(function)
    return function


def llvm_type(kind: Any) -> Any:
    return datamodel.default_manager[kind].get_value_type()


def call_llvm(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    """Call one of LLVM's own functions, which gives a value of the type `result`."""
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}"), arguments)


def instruction(signature: Any) -> Callable[[Callable[Concatenate[Any, P], R]], Callable[P, R]]:
    """Let kernels call `emit(builder, ...)`, which writes LLVM code. They leave out the builder."""

    def decorate(emit: Callable[..., Any]) -> Any:
        @functools.wraps(emit)
        def typed(*_: Any) -> Any:
            return signature, lambda context, builder, _, values: emit(builder, *values)

        return intrinsic(typed)

    return decorate


@functools.cache
def announce_compiling() -> None:
    """Explain the wait, once in a process."""
    print("Compiling kernels; later runs load them from the cache.", file=sys.stderr, flush=True)


class _CompileNotice(event.Listener):
    """Hears when a kernel is not in the cache."""

    def __init__(self, will_be_cached: bool) -> None:
        self.will_be_cached = will_be_cached

    def on_start(self, _: object) -> None:
        if self.will_be_cached:
            announce_compiling()

    def on_end(self, _: object) -> None:
        pass


@contextlib.contextmanager
def _merging_entry_points() -> Iterator[None]:
    """Numba keeps a function out of its own C entry point, which doubles a small kernel's cost."""
    convention = cpu_target.target_context.call_conv
    usual = convention.call_function

    def call_function(*arguments: Any, attrs: Any = None, **options: Any) -> Any:
        return usual(*arguments, attrs=None if attrs == ("noinline",) else attrs, **options)

    convention.call_function = call_function
    try:
        yield
    finally:
        del convention.call_function


class Kernel:
    """A function with one signature. Calling it from Python releases the GIL.

    `title` marks a user's function, and names it in the `KernelError` that takes the place of Numba's
    report. `before_use` runs each time that its address is given out.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        signature: Any,
        cache: bool = True,
        allocates: bool = False,
        title: str = "",
        before_use: Callable[[], object] | None = None,
    ) -> None:
        self.function = function
        self.signature = signature
        self._title, self._cache, self._before_use = title, cache, before_use
        self._options = _OPTIONS | {"_nrt": allocates}
        # Waits for another process that is putting this kernel in the cache.
        self.wait: Callable[[], object] = lambda: None

    def awaits_caching(self) -> bool:
        if "_compiled" in vars(self):
            return False
        digest = fingerprint(self.function, self.signature, self._options)
        folder = digest and kernel_folder(digest)
        return bool(folder and not any(folder.rglob("*.nbc")))

    @functools.cached_property
    def _compiled(self) -> Any:
        refuse_disabled_jit()
        self.wait()
        try:
            return self._build()
        except Exception as error:
            if not self._title or isinstance(error, OSError):
                raise
            reason = diagnose(error, source_of(self.function))
            raise KernelError(f"{self._title} does not compile: {reason}") from None

    def _build_cached(self, folder: Path) -> Any:
        # Numba names the symbol after the function, and two closures of one function must not share it.
        original: Any = self.function
        parts = original.__code__, original.__globals__, None, original.__defaults__, original.__closure__
        function = FunctionType(*parts)
        function.__qualname__ = f"{original.__name__}_{folder.name}"
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            built = CFunc(function, normalize_signature(self.signature), {}, dict(self._options))
            built.enable_caching()
            if function.__closure__:
                # The folder's name covers those values. Numba would pickle them, differently in each process.
                built._cache._index_key = lambda signature, codegen: (signature, codegen.magic_tuple())
            built.compile()
            return built
        except (EOFError, pickle.UnpicklingError, OSError):
            # A crash left a file cut short, or the disk is full.
            shutil.rmtree(folder, ignore_errors=True)
            return None
        finally:
            numba.config.CACHE_DIR = usual

    def _build(self) -> Any:
        # Taken even with no cache, as it notes the values with which the helpers are compiled.
        digest = fingerprint(self.function, self.signature, self._options)
        is_cached = self._cache and digest is not None
        with (
            _compiling,
            event.install_listener("numba:run_pass", _CompileNotice(is_cached)),
            _merging_entry_points(),
        ):
            for _ in range(2 * is_cached):
                folder = digest and kernel_folder(digest)
                if folder and (built := self._build_cached(folder)):
                    return built
            return numba.cfunc(self.signature, **self._options)(self.function)

    @property
    def address(self) -> int:
        if self._before_use:
            self._before_use()
        return self._compiled.address

    def compile(self) -> Callable[..., Any]:
        """Compile now, or load from the cache; return the plain callable."""
        return functools.partial(call_kernel, self._compiled.ctypes)

    def __call__(self, *arguments: Any) -> Any:
        return call_kernel(self._compiled.ctypes, *arguments)


def kernel(signature: Any) -> Callable[[Callable[..., Any]], Kernel]:
    return lambda function: Kernel(function, signature)


def caller(signature: Any) -> Any:
    """Make `call(address, (arguments, ...))`, with which one kernel calls another of this signature."""
    function = ir.FunctionType(llvm_type(signature.return_type), [llvm_type(kind) for kind in signature.args])

    @instruction(signature.return_type(numba.int64, numba.types.BaseTuple.from_types(signature.args)))
    def call(builder: Any, address: int, arguments: tuple[Any, ...]) -> Any:
        target = builder.inttoptr(address, function.as_pointer())
        return builder.call(target, [builder.extract_value(arguments, i) for i in range(len(signature.args))])

    return call


@contextlib.contextmanager
def compiling_ahead(*kernels: Kernel) -> Iterator[None]:
    """Have another core put these module-level kernels in the cache. The first use of one waits for that.

    If the process fails, or there is no cache to write, they are compiled here as usual.
    """
    missing = [each for each in kernels if each.awaits_caching()]
    if not missing:
        yield
        return
    names = [f"{each.function.__module__}:{each.function.__name__}" for each in missing]
    # Its own path is this one's, so that it compiles the same Snowball.
    path = list(map(str, sys.path))
    program = f"import sys; sys.path[:] = {path!r}; from {__name__} import _compile; _compile({names!r})"
    command = [sys.executable, "-c", program]
    announce_compiling()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        for each in missing:
            each.wait = process.wait
        try:
            yield
        finally:
            process.kill()


def _compile(names: list[str]) -> None:
    for name in names:
        _ = pkgutil.resolve_name(name).address
