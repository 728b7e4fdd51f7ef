"""Vectors of 16 floats for Numba, which LLVM turns into whatever instructions the processor has.

Memory is named by an address and an index, as in Triton. Nothing here checks bounds: the function that
launches a kernel does. Every sum has one fixed order, so the same input always gives the same bits.
"""

# mypy: ignore-errors
# ruff: noqa: ANN001, ANN002, ANN201, ANN202 - Numba infers the types, and fixes the arguments of an intrinsic

import math
import operator
import zlib
from pathlib import Path

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import intrinsic, models, overload, register_model

from paralin.kernels import LANES

FEATURES = numba.config.CPU_FEATURES or get_host_cpu_features()
MULTIPLIES_PAIRS = "+avx512bf16" in FEATURES
# As many sums as the registers hold.
TILE_ROWS, TILE_COLUMNS = (8, 32) if "+avx512f" in FEATURES else (6, 16)

FLOAT, WORD, INDEX = ir.FloatType(), ir.IntType(32), ir.IntType(64)
FLOATS, WORDS, HALVES, BYTES = (ir.VectorType(t, LANES) for t in (FLOAT, WORD, ir.IntType(16), ir.IntType(8)))
FUSED = ("contract",)


class Vector(types.Type):
    """Numba's name for 16 floats in registers."""


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager, kind) -> None:
        super().__init__(manager, kind, FLOATS)


vector, integer = Vector("vector"), types.int64
step = numba.njit(error_model="numpy", forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)
"""Decorates a part of a kernel."""


def kernel(function):
    """Compile a kernel on first use, and keep it on the disk for later runs."""
    # Numba names its files after the function. Unlike nodes that share a disk must not write the same one.
    function.__qualname__ += f"_{zlib.crc32(FEATURES.encode() + Path(__file__).read_bytes()):x}"
    return numba.njit(error_model="numpy", nogil=True, cache=True)(function)


def _number(kind):
    return vector if kind == vector else types.float32


def _emits(signature, build):
    """What an intrinsic returns, for a `build` that takes LLVM's builder and then the arguments."""
    return signature, lambda context, builder, signature, arguments: build(builder, *arguments)


def _shuffled(builder, lanes, order):
    return builder.shuffle_vector(lanes, lanes, ir.Constant(WORDS, list(order)))


def _spread(builder, value):
    if isinstance(value.type, ir.VectorType):
        return value
    return _shuffled(builder, builder.insert_element(FLOATS(ir.Undefined), value, WORD(0)), [0] * LANES)


def _pointer(builder, address, index, kind):
    first = builder.inttoptr(address, getattr(kind, "element", kind).as_pointer())
    return builder.bitcast(builder.gep(first, [index]), kind.as_pointer())


def _load(builder, address, index, kind):
    return builder.load(_pointer(builder, address, index, kind), align=1)


def _store(builder, address, index, value):
    builder.store(value, _pointer(builder, address, index, value.type), align=1)


def _larger(builder, first, second):
    return builder.select(builder.fcmp_ordered(">", second, first), second, first)


def _lanewise(build):
    """An operation on two vectors, either of which may be a number."""

    @intrinsic
    def operation(context, first, second):
        signature = vector(_number(first), _number(second))
        return _emits(signature, lambda builder, *both: build(builder, *(_spread(builder, v) for v in both)))

    return operation


def _define(symbols, instruction) -> None:
    operation = _lanewise(lambda builder, *both: getattr(builder, instruction)(*both, flags=FUSED))
    for symbol in symbols:
        overload(symbol, inline="always")(
            lambda first, second: (
                (lambda first, second: operation(first, second)) if vector in (first, second) else None
            )
        )


def _reduction(combine):
    def build(builder, lanes):
        for distance in (8, 4, 2, 1):
            lanes = combine(builder, lanes, _shuffled(builder, lanes, (i ^ distance for i in range(LANES))))
        return builder.extract_element(lanes, WORD(0))

    return intrinsic(lambda context, lanes: _emits(types.float32(vector), build))


_define((operator.add, operator.iadd), "fadd")
_define((operator.sub,), "fsub")
_define((operator.mul,), "fmul")
maximum = _lanewise(_larger)
"""The larger in each lane. A NaN in the first argument stays."""
total, highest = _reduction(ir.IRBuilder.fadd), _reduction(_larger)


@intrinsic
def filled(context, value):
    """One number in every lane."""
    return _emits(vector(types.float32), _spread)


@intrinsic
def load(context, address, index):
    """16 floats."""
    return _emits(vector(integer, integer), lambda builder, *place: _load(builder, *place, FLOATS))


@intrinsic
def load_one(context, address, index):
    """One float, or the bits of two bfloat16."""
    return _emits(types.float32(integer, integer), lambda builder, *place: _load(builder, *place, FLOAT))


@intrinsic
def store(context, address, index, value):
    """Write 16 floats, or one."""
    return _emits(types.void(integer, integer, _number(value)), _store)


@intrinsic
def _load_halves(context, address, index):
    def build(builder, *place):
        return builder.bitcast(
            builder.shl(builder.zext(_load(builder, *place, HALVES), WORDS), WORDS(16)), FLOATS
        )

    return _emits(vector(integer, integer), build)


@intrinsic
def _store_halves(context, address, index, lanes):
    def build(builder, address, index, lanes):
        bits = builder.bitcast(lanes, WORDS)
        odd = builder.and_(builder.lshr(bits, WORDS(16)), WORDS(1))
        rounded = builder.lshr(builder.add(builder.add(bits, WORDS(0x7FFF)), odd), WORDS(16))
        _store(builder, address, index, builder.trunc(rounded, HALVES))

    return _emits(types.void(integer, integer, vector), build)


@intrinsic
def load_float16(context, address, index):
    """16 numbers of IEEE's half precision. A NaN becomes infinite."""

    def build(builder, *place):
        bits = builder.zext(_load(builder, *place, HALVES), WORDS)
        size = builder.and_(bits, WORDS(0x7FFF))
        value = builder.fmul(builder.bitcast(builder.shl(size, WORDS(13)), FLOATS), FLOATS(2.0**112))
        value = builder.select(builder.icmp_signed("<", size, WORDS(0x7C00)), value, FLOATS(math.inf))
        sign = builder.shl(builder.xor(bits, size), WORDS(16))
        return builder.bitcast(builder.or_(builder.bitcast(value, WORDS), sign), FLOATS)

    return _emits(vector(integer, integer), build)


@intrinsic
def reaching(context, lanes, bound):
    """A number with a bit for each lane, set where the lane is not below the bound."""

    def build(builder, lanes, bound):
        flags = builder.fcmp_ordered(">=", lanes, _spread(builder, bound))
        return builder.zext(builder.bitcast(flags, ir.IntType(LANES)), INDEX)

    return _emits(integer(vector, types.float32), build)


@step
def read(address, index, size):
    """16 numbers of `size` bytes each: float32 or bfloat16."""
    return _load_halves(address, index) if size == 2 else load(address, index)


@step
def write(address, index, size, lanes) -> None:
    """The inverse of `read`, which rounds to the nearest bfloat16."""
    if size == 2:
        _store_halves(address, index, lanes)
    else:
        store(address, index, lanes)


@intrinsic
def store_bytes(context, address, index, lanes):
    """Write the whole parts of numbers from 0 to 255."""

    def build(builder, address, index, lanes):
        _store(builder, address, index, builder.trunc(builder.fptosi(lanes, WORDS), BYTES))

    return _emits(types.void(integer, integer, vector), build)


@intrinsic
def paired(context, first, second):
    """Two vectors of bfloat16 values, side by side in each lane."""

    def build(builder, first, second):
        low = builder.lshr(builder.bitcast(first, WORDS), WORDS(16))
        return builder.bitcast(builder.or_(low, builder.bitcast(second, WORDS)), FLOATS)

    return _emits(vector(vector, vector), build)


@intrinsic
def hadamard(context, lanes):
    """The product with the Hadamard matrix of order 16."""

    def build(builder, lanes):
        for distance in (1, 2, 4, 8):
            signed = builder.fmul(
                lanes, FLOATS([-1.0 if i & distance else 1.0 for i in range(LANES)]), flags=FUSED
            )
            lanes = builder.fadd(
                signed, _shuffled(builder, lanes, (i ^ distance for i in range(LANES))), flags=FUSED
            )
        return lanes

    return _emits(vector(vector), build)


@intrinsic
def _as_exponent(context, lanes):
    def build(builder, lanes):
        return builder.bitcast(builder.shl(builder.bitcast(lanes, WORDS), WORDS(23)), FLOATS)

    return _emits(vector(vector), build)


@step
def exp2(power):
    """2 to a power that is not positive, within 2 parts in 10 million. It never falls below 2 to the -80."""
    power = maximum(power, -80.0)
    # This sum keeps no fraction, and its last bits are those of a float's exponent.
    shifted = power + (1.5 * 2**23 + 127)
    x = power - (shifted - (1.5 * 2**23 + 127))
    rest = (
        (((x * 0.00132764874 + 0.0096755467) * x + 0.0555071328) * x + 0.240221196) * x + 0.693146967
    ) * x + 1.00000007
    return rest * _as_exponent(shifted)


@step
def multiply_tile(size, left, left_stride, rows, right, right_stride, depth, out, out_stride) -> None:
    """out = left @ right, for `TILE_ROWS` × `depth` and `depth` × `TILE_COLUMNS` words of four bytes.

    A word is a float, or with a `size` of 2 two bfloat16 whose products are added. `left` has only `rows`
    rows, and its last is repeated. Strides are in words.
    """
    if size == 2:
        _multiply_tile(True, left, left_stride, rows, right, right_stride, depth, out, out_stride)
    else:
        _multiply_tile(False, left, left_stride, rows, right, right_stride, depth, out, out_stride)


@intrinsic(prefer_literal=True)
def _multiply_tile(context, pairs, left, left_stride, rows, right, right_stride, depth, out, out_stride):
    def accumulate(builder, sums, factor, lanes):
        if not (pairs.literal_value and MULTIPLIES_PAIRS):
            return builder.fadd(sums, builder.fmul(factor, lanes, flags=FUSED), flags=FUSED)
        kind = ir.FunctionType(FLOATS, [FLOATS, WORDS, WORDS])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.avx512bf16.dpbf16ps.512")
        return builder.call(function, [sums, builder.bitcast(lanes, WORDS), builder.bitcast(factor, WORDS)])

    def build(builder, _, left, left_stride, rows, right, right_stride, depth, out, out_stride):
        columns, last = [INDEX(i) for i in range(0, TILE_COLUMNS, LANES)], builder.sub(rows, INDEX(1))
        tile = [
            (INDEX(i), [cgutils.alloca_once_value(builder, FLOATS(0.0)) for _ in columns])
            for i in range(TILE_ROWS)
        ]
        with cgutils.for_range(builder, depth) as loop:
            first = builder.mul(loop.index, right_stride)
            factors = [_load(builder, right, builder.add(first, column), FLOATS) for column in columns]
            for row, sums in tile:
                real = builder.select(builder.icmp_signed("<", row, last), row, last)
                word = _load(builder, left, builder.add(builder.mul(real, left_stride), loop.index), FLOAT)
                for place, lanes in zip(sums, factors, strict=True):
                    builder.store(
                        accumulate(builder, builder.load(place), _spread(builder, word), lanes), place
                    )
        for row, sums in tile:
            for place, column in zip(sums, columns, strict=True):
                _store(builder, out, builder.add(builder.mul(row, out_stride), column), builder.load(place))

    return _emits(types.void(pairs, *[integer] * 8), build) if isinstance(pairs, types.Literal) else None
