"""What travels to workers and back. Mirrored pairs go as their mean and a seed, and never as networks.

These are pickles, as is all of Dask's traffic, which is why a cluster's network must be trusted.
"""

import contextlib
import functools
import io
import pickle
import sys
import threading
import weakref
import zlib
from typing import Any

import cloudpickle
import numpy as np

from snowball.engine.evaluators.base import Evaluator
from snowball.engine.evaluators.catalogue import make_evaluator
from snowball.engine.evaluators.custom import FunctionEvaluator, users_code
from snowball.errors import ClusterError, SettingError
from snowball.support.digests import code_digest
from snowball.support.importing import is_ours
from snowball.version import __version__

_packed: weakref.WeakKeyDictionary[Evaluator, tuple[bytes, str]] = weakref.WeakKeyDictionary()
_unpacking = threading.Lock()


class _Pickler(cloudpickle.Pickler):
    """Names what a worker has already, and sends a user's function whole."""

    def reducer_override(self, thing: object) -> Any:
        if isinstance(thing, FunctionEvaluator) and not is_ours(thing.function.__module__):
            return FunctionEvaluator, (thing.game, thing.function, thing.kind, thing.start, False)
        if isinstance(thing, Evaluator):
            return make_evaluator, (thing.game, thing.description())
        return super().reducer_override(thing)


def _pack_evaluator(evaluator: Evaluator) -> tuple[bytes, str]:
    if evaluator in _packed:
        return _packed[evaluator]
    home = evaluator.function.__module__ if isinstance(evaluator, FunctionEvaluator) else __name__
    with io.BytesIO() as file, contextlib.ExitStack() as undo:
        # The helpers in a user's file go with the function, as the workers may not have that file.
        if (
            home in sys.modules
            and not is_ours(home)
            and home not in cloudpickle.list_registry_pickle_by_value()
        ):
            cloudpickle.register_pickle_by_value(sys.modules[home])
            undo.callback(cloudpickle.unregister_pickle_by_value, sys.modules[home])
        try:
            _Pickler(file).dump(evaluator)
        except (pickle.PicklingError, TypeError) as error:
            raise ClusterError(f"the evaluator {evaluator} cannot be sent to workers: {error}") from None
        return _packed.setdefault(evaluator, (file.getvalue(), code_digest(users_code(evaluator))))


@functools.lru_cache(maxsize=64)
def _unpack_evaluator(packed: bytes, digest: str) -> Evaluator:
    """Kept, so that a worker compiles a user's function once."""
    try:
        evaluator = pickle.loads(packed)
    except ImportError as error:
        raise ClusterError(f"the evaluator needs the module {error.name}: install it there") from None
    except SettingError as error:
        raise ClusterError(f"{error}, or start the workers with --preload and its file") from None
    if code_digest(users_code(evaluator)) != digest:
        raise ClusterError(
            f"the code of {evaluator.game.name}, or of a module that {evaluator} uses, is not the client's: "
            "give the workers the same files and the same Python, and start them again"
        )
    evaluator.verify()
    _ = evaluator.layout, evaluator.ties
    return evaluator


class _Packer(pickle.Pickler):
    def reducer_override(self, thing: object) -> Any:
        if isinstance(thing, Evaluator):
            return _unpack_evaluator, _pack_evaluator(thing)
        return NotImplemented


def pack(contents: object) -> bytes:
    with io.BytesIO() as file:
        file.write(f"{__version__}\n".encode())
        _Packer(file).dump(contents)
        return file.getvalue()


def unpack(parcel: bytes) -> Any:
    version, _, contents = parcel.partition(b"\n")
    if version.decode() != __version__:
        raise ClusterError(f"Snowball is {__version__} there and {version.decode()} here: install the same")
    with _unpacking:
        return pickle.loads(contents)


def _from_columns(columns: bytes, dtype: np.dtype, shape: tuple[int, ...]) -> np.ndarray:
    return np.frombuffer(columns, np.uint8).reshape(dtype.itemsize, -1).T.copy().view(dtype).reshape(shape)


class _ByColumns(pickle.Pickler):
    """Writes every item's first byte, then every second byte, and so on, as like bytes compress better."""

    def reducer_override(self, thing: object) -> Any:
        if isinstance(thing, np.ndarray):
            columns = thing.ravel().view(np.uint8).reshape(-1, thing.itemsize).T
            return _from_columns, (columns.tobytes(), thing.dtype, thing.shape)
        return NotImplemented


def compress(results: object) -> bytes:
    """For the client, whose one link all the workers share."""
    with io.BytesIO() as file:
        _ByColumns(file).dump(results)
        return zlib.compress(file.getvalue(), 1)


def decompress(compressed: bytes) -> Any:
    return pickle.loads(zlib.decompress(compressed))
