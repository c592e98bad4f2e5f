"""A numba value that holds one number for each of eight respondents.

Kernels written with it read like scalar code and always compile to the processor's vector instructions, which
LLVM does not manage by itself for loops of this size.
"""

import operator
from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typeconv.castgraph import Conversion
from numba.extending import intrinsic, lower_cast, models, overload, register_model
from numba.np.arrayobj import make_array, populate_array

WIDTH = 8
DOUBLES = ir.VectorType(ir.DoubleType(), WIDTH)
BITS = ir.VectorType(ir.IntType(64), WIDTH)
MANTISSA_BITS = 52
EXPONENT_BIAS = 1023

# For annotations: a value of this type, and an array of such values.
Lanes = Any
LaneArray = Any


class LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, types.Float) else None

    def unify(self, context: Any, other: Any) -> Any:
        return self if isinstance(other, types.Float) else None


LANES = LanesType()


@register_model(LanesType)
class LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, DOUBLES)  # type: ignore[no-untyped-call]


def _broadcast(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    first = builder.insert_element(DOUBLES(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))


lower_cast(types.Float, LanesType)(_broadcast)


def _instruction(definition: Callable[..., Any]) -> Callable[..., Any]:
    """Callers leave out the definition's first argument, the typing context."""
    return cast(Callable[..., Any], intrinsic(definition))


@_instruction
def as_lanes(typing: Any, array: Any) -> Any:
    """View a contiguous float array whose last axis has WIDTH entries as an array of lanes."""
    result = types.Array(LANES, array.ndim - 1, "C", aligned=False)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        source = make_array(array)(context, builder, arguments[0])
        view = make_array(result)(context, builder)
        populate_array(
            view,
            data=builder.bitcast(source.data, view.data.type),
            shape=cgutils.unpack_tuple(builder, source.shape)[:-1],
            strides=cgutils.unpack_tuple(builder, source.strides)[:-1],
            itemsize=8 * WIDTH,
            meminfo=source.meminfo,
        )
        context.nrt.incref(builder, array, arguments[0])
        return view._getvalue()

    return result(array), generate


def _binary(build: Callable[[Any, Any, Any], Any]) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return build(builder, *arguments)

    return intrinsic(lambda typing, left, right: (LANES(LANES, LANES), generate))


def _unary(build: Callable[[Any, Any], Any], result: Any = LANES) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return build(builder, *arguments)

    return intrinsic(lambda typing, value: (result(LANES), generate))


def _call(builder: Any, name: str, value: Any, result: Any = DOUBLES) -> Any:
    kind = ir.FunctionType(result, [DOUBLES])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f64")
    return builder.call(function, [value])


def _define(instruction: str, *operators: Any) -> None:
    # "contract" allows fused multiply-adds and nothing else.
    operation = _binary(lambda builder, *values: getattr(builder, instruction)(*values, flags=["contract"]))
    for python_operator in operators:
        overload(python_operator)(
            lambda left, right: (
                (lambda left, right: operation(left, right)) if LANES in (left, right) else None
            )
        )


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub, operator.isub)
_define("fmul", operator.mul, operator.imul)
_define("fdiv", operator.truediv)

maximum = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
minimum = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
sqrt = _unary(lambda builder, value: _call(builder, "sqrt", value))
absolute = _unary(lambda builder, value: _call(builder, "fabs", value))
nearest_whole = _unary(lambda builder, value: _call(builder, "rint", value))
largest = _unary(
    lambda builder, value: _call(builder, "vector.reduce.fmax", value, ir.DoubleType()), types.float64
)


@_instruction
def if_positive(typing: Any, test: Any, then: Any, otherwise: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", arguments[0], DOUBLES(0.0)), *arguments[1:])

    return LANES(LANES, LANES, LANES), generate


# Adding 2^52 to a small whole number leaves that number in the low bits.
_SHIFT = float(2**MANTISSA_BITS)


@_unary
def power_of_two(builder: Any, whole: Any) -> Any:
    biased = builder.bitcast(builder.fadd(whole, DOUBLES(_SHIFT + EXPONENT_BIAS)), BITS)
    return builder.bitcast(builder.shl(biased, BITS(MANTISSA_BITS)), DOUBLES)


@_unary
def exponent(builder: Any, positive: Any) -> Any:
    """The base-2 logarithm, rounded down."""
    biased = builder.lshr(builder.bitcast(positive, BITS), BITS(MANTISSA_BITS))
    shifted = builder.bitcast(builder.or_(biased, builder.bitcast(DOUBLES(_SHIFT), BITS)), DOUBLES)
    return builder.fsub(shifted, DOUBLES(_SHIFT + EXPONENT_BIAS))
