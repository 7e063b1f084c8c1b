"""The graph evaluator in float64, written from its documented weight order."""

import math


def graph(inputs, weights, nodes):
    values, numbers = [float(value) for value in inputs], [float(weight) for weight in weights]
    links = iter(numbers[1 + 3 * nodes :])
    for node in range(int(numbers[0]) + 1):
        operation, bias, count = numbers[1 + 3 * node : 4 + 3 * node]
        terms = [values[int(next(links))] * next(links) for _ in range(int(count))]
        value = [sum, sum, sum, math.prod, min, max][int(operation)](terms) + bias
        values.append(math.tanh(value) if operation == 1 else max(value, 0) if operation == 2 else value)
    return values[-1]
