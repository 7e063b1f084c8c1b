"""A flat weight vector as named arrays, and back."""

import math
from collections.abc import Mapping

import numpy as np

from snowball.errors import SettingError, brief, unknown

# The layers in the order of their weights. A sparse layer gives a mask of its links in place of a shape.
Shapes = Mapping[str, tuple[int, ...] | np.ndarray]


def affine(name: str, inputs: int, units: int) -> dict[str, tuple[int, ...]]:
    """The layer `x @ weights + biases`."""
    return {f"{name}.weights": (inputs, units), f"{name}.biases": (units,)}


def weight_count(shapes: Shapes) -> int:
    return sum(
        math.prod(shape) if isinstance(shape, tuple) else int(shape.sum()) for shape in shapes.values()
    )


def _masks(shapes: Shapes) -> dict[str, np.ndarray]:
    return {
        name: np.ones(shape, bool) if isinstance(shape, tuple) else shape for name, shape in shapes.items()
    }


def split_weights(shapes: Shapes, weights: np.ndarray) -> dict[str, np.ndarray]:
    """Copies, with zeros where a sparse layer has no link."""
    layers = {}
    for name, mask in _masks(shapes).items():
        layers[name] = np.zeros(mask.shape, weights.dtype)
        layers[name][mask], weights = np.split(weights, [mask.sum()])
    return layers


def _linked(name: str, layer: object, mask: np.ndarray) -> np.ndarray:
    try:
        given = np.asarray(layer)
    except ValueError:
        raise SettingError(
            f"the layer {name} has shape {mask.shape}, and these rows differ in length"
        ) from None
    if given.dtype.kind not in "fiu":
        raise SettingError(f"the layer {name} takes real numbers, not {brief(layer)}")
    if given.shape != mask.shape:
        raise SettingError(f"the layer {name} has shape {mask.shape}, not {given.shape}")
    if given[~mask].any():
        place = np.argwhere(~mask & (given != 0))[0].tolist()
        raise SettingError(f"the layer {name} has no link at {place}, so it must be 0 there")
    return given[mask]


def join_layers(shapes: Shapes, layers: Mapping[str, object]) -> np.ndarray:
    for name in layers:
        if name not in shapes:
            raise unknown("layer", name, shapes)
    parts = [_linked(name, layers[name], mask) for name, mask in _masks(shapes).items()]
    return np.concatenate([np.zeros(0), *parts])
