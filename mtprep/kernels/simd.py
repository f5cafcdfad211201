"""Explicit SIMD vectors of 16 or 32 elements, for kernels.

A row of label scores is a few SIMD registers wide. For such a short loop, the setup code of LLVM's
loop vectoriser takes longer than the loop body, so kernels use vectors explicitly. These are LLVM's
portable vector types, and it selects the instructions for the host processor.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, overload, register_model
from numpy.typing import NDArray

from mtprep.kernels.jit import intrinsic

# The number of elements in a vector and in a wide vector.
SIMD_WIDTH = 16
DOUBLE_SIMD_WIDTH = 2 * SIMD_WIDTH
_CACHE_LINE_BYTES = 64


def copy_aligned_matrix(matrix: NDArray[Any]) -> NDArray[Any]:
    """Return a copy of `matrix` that starts on a cache line, so that rows span the fewest lines."""
    buffer = np.empty(matrix.nbytes + _CACHE_LINE_BYTES, np.uint8)
    start = -buffer.ctypes.data % _CACHE_LINE_BYTES
    copy = buffer[start : start + matrix.nbytes].view(matrix.dtype).reshape(matrix.shape)
    copy[...] = matrix
    return copy


class _VectorType(types.Type):  # type: ignore[misc]
    """The numba type of a SIMD vector with `count` elements of type `dtype`."""

    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"SimdVector({dtype}, {count})")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector_type: _VectorType) -> None:
        element_type = manager.lookup(vector_type.dtype).get_value_type()
        super().__init__(manager, vector_type, ir.VectorType(element_type, vector_type.count))


def _emit_pointer(context: Any, builder: Any, signature: Any, arguments: Any, count: int) -> Any:
    """Emit a pointer to `matrix[row, column:column + count]`, from the first three `arguments`."""
    matrix_type = signature.args[0]
    matrix = context.make_array(matrix_type)(context, builder, arguments[0])
    index = [context.cast(builder, arguments[i], signature.args[i], types.intp) for i in (1, 2)]
    element_pointer = cgutils.get_item_pointer(
        context, builder, matrix_type, matrix, index, boundscheck=context.enable_boundscheck
    )
    vector_type = ir.VectorType(context.get_value_type(matrix_type.dtype), count)
    return builder.bitcast(element_pointer, vector_type.as_pointer())


def _call_llvm(builder: Any, name: str, return_type: Any, *arguments: Any) -> Any:
    """Emit a call of the LLVM intrinsic `name`, for the vector type of the last of `arguments`."""
    element_type = arguments[-1].type.element
    suffix = f"i{element_type.width}" if isinstance(element_type, ir.IntType) else "f32"
    signature = ir.FunctionType(return_type, [argument.type for argument in arguments])
    full_name = f"llvm.{name}.v{arguments[-1].type.count}{suffix}"
    function = cgutils.get_or_insert_function(builder.module, signature, full_name)
    return builder.call(function, arguments, fastmath=() if suffix[0] == "i" else ("fast",))


def _broadcast_value(
    context: Any, builder: Any, value: Any, value_type: Any, vector_type: _VectorType
) -> Any:
    """Emit `value` as a vector of `vector_type`. A scalar is copied to every element."""
    if value_type == vector_type:
        return value
    scalar = context.cast(builder, value, value_type, vector_type.dtype)
    zeros = ir.Constant(context.get_value_type(vector_type), None)
    vector = builder.insert_element(zeros, scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(
        vector, zeros, ir.VectorType(ir.IntType(32), vector_type.count)(None)
    )


def _define_load(count: int) -> Any:
    """Define an intrinsic that loads `matrix[row, column:column + count]` as a vector.

    int8 elements are widened to int16, so that their sums do not overflow.
    """

    def define_intrinsic(_: Any, matrix: Any, row: Any, column: Any) -> Any:
        vector_type = _VectorType(
            types.int16 if matrix.dtype == types.int8 else matrix.dtype, count
        )

        def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            pointer = _emit_pointer(context, builder, signature, arguments, count)
            value = builder.load(pointer, align=1)
            is_narrow = matrix.dtype != vector_type.dtype
            return builder.sext(value, context.get_value_type(vector_type)) if is_narrow else value

        return vector_type(matrix, row, column), generate_code

    return intrinsic(define_intrinsic)


load_vector = _define_load(SIMD_WIDTH)
load_wide_vector = _define_load(DOUBLE_SIMD_WIDTH)


@intrinsic
def store_vector(_: Any, matrix: Any, row: Any, column: Any, vector: Any) -> Any:
    """Write the elements of `vector` to `matrix[row]`, starting at `column`."""

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = _emit_pointer(context, builder, signature, arguments, vector.count)
        builder.store(arguments[3], pointer, align=1)

    return types.none(matrix, row, column, vector), generate_code


def _define_elementwise(emit_integer: Callable[..., Any], emit_float: Callable[..., Any]) -> Any:
    """Define an elementwise intrinsic on a vector and either another vector or a scalar."""

    def define_intrinsic(_: Any, left: Any, right: Any) -> Any:
        def generate_code(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
            emit_operation = emit_float if isinstance(left.dtype, types.Float) else emit_integer
            right_vector = _broadcast_value(context, builder, arguments[1], right, left)
            return emit_operation(builder, arguments[0], right_vector)

        return left(left, right), generate_code

    return intrinsic(define_intrinsic)


def _overload_operators(operators: tuple[Any, ...], operation: Any) -> None:
    """Make each of `operators` call the intrinsic `operation` if its left operand is a vector."""

    def apply_operation(left: Any, right: Any) -> Any:
        return operation(left, right)

    def select_implementation(left: Any, right: Any) -> Any:
        return apply_operation if isinstance(left, _VectorType) else None

    for operator_function in operators:
        overload(operator_function)(select_implementation)


_IR = ir.IRBuilder
_overload_operators((operator.add, operator.iadd), _define_elementwise(_IR.add, _IR.fadd))
_overload_operators((operator.sub, operator.isub), _define_elementwise(_IR.sub, _IR.fsub))
_overload_operators((operator.mul, operator.imul), _define_elementwise(_IR.mul, _IR.fmul))
_overload_operators((operator.truediv,), _define_elementwise(_IR.sdiv, _IR.fdiv))


def _define_selection(comparison: str) -> Any:
    """Define the elementwise intrinsic `a if a <comparison> b else b`."""
    return _define_elementwise(
        lambda builder, a, b: builder.select(builder.icmp_signed(comparison, a, b), a, b),
        lambda builder, a, b: builder.select(builder.fcmp_ordered(comparison, a, b), a, b),
    )


# Elementwise, as in NumPy.
maximum = _define_selection(">")
minimum = _define_selection("<")


@intrinsic
def compute_sqrt(_: Any, vector: Any) -> Any:
    """Return the elementwise square root of the float32 `vector`."""

    def generate_code(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        return _call_llvm(builder, "sqrt", arguments[0].type, arguments[0])

    return vector(vector), generate_code


@intrinsic
def reduce_sum(_: Any, vector: Any) -> Any:
    """Return the sum of the elements of the float32 `vector`."""

    def generate_code(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        element = arguments[0].type.element
        return _call_llvm(builder, "vector.reduce.fadd", element, element(0), arguments[0])

    return vector.dtype(vector), generate_code


@intrinsic
def reduce_max(_: Any, vector: Any) -> Any:
    """Return the maximum element of the float32 or signed integer `vector`."""
    name = "fmax" if isinstance(vector.dtype, types.Float) else "smax"

    def generate_code(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        return _call_llvm(builder, f"vector.reduce.{name}", arguments[0].type.element, arguments[0])

    return vector.dtype(vector), generate_code


@intrinsic
def find_element_index(_: Any, vector: Any, value: Any) -> Any:
    """Return the first index of `value` in the integer `vector`, or its length if it is absent."""

    def generate_code(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        target_vector = _broadcast_value(context, builder, arguments[1], value, vector)
        equal_mask = builder.icmp_signed("==", arguments[0], target_vector)
        bits = builder.bitcast(equal_mask, ir.IntType(vector.count))
        index = builder.cttz(bits, ir.IntType(1)(0))
        return builder.zext(index, context.get_value_type(types.intp))

    return types.intp(vector, value), generate_code
