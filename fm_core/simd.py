"""Vector arithmetic for the kernels, several numbers to an instruction. No model is in here.

Latent vectors are too short for the compiler to vectorise their loops by itself, so these few
operations spell out the wide instructions. They work inside kernels only, on contiguous float32
arrays of equal size and any shape.

numba's cache does not notice an edit to this file: delete the `__pycache__` folders after one.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

intrinsic: Any = extending.intrinsic  # callers leave out each function's first argument
FLOAT, INT = ir.FloatType(), ir.IntType(32)
WIDTHS = (16, 8, 4, 1)  # a processor with narrower registers uses several
FUSE = ("contract", "reassoc")


class _Lanes:
    """Emits the instructions that handle `width` neighbouring numbers of an array at once."""

    def __init__(self, builder: Any, start: Any, width: int) -> None:
        self.builder, self.start, self.width = builder, start, width
        self.type = ir.VectorType(FLOAT, width)

    def _address(self, array: Any) -> Any:
        first = self.builder.gep(array.data, [self.start])
        return self.builder.bitcast(first, self.type.as_pointer())

    def load(self, array: Any) -> Any:
        return self.builder.load(self._address(array), align=4)

    def store(self, value: Any, array: Any) -> None:
        self.builder.store(value, self._address(array), align=4)

    def scaled(self, scale: Any, array: Any) -> Any:
        first = self.builder.insert_element(self.type(None), scale, INT(0))
        everywhere = self.builder.shuffle_vector(first, first, ir.VectorType(INT, self.width)(None))
        return self.builder.fmul(everywhere, self.load(array), flags=FUSE)


def _sweep(builder: Any, size: Any, emit: Callable[[_Lanes], None]) -> None:
    """Cover `size` numbers in the widest steps that fit."""
    done = size.type(0)
    for width in WIDTHS:
        end = builder.and_(size, size.type(-width))
        if width in WIDTHS[1:-1]:  # there is room for one such step at most
            with builder.if_then(builder.icmp_signed("<", done, end)):
                emit(_Lanes(builder, done, width))
        else:
            with cgutils.for_range_slice(builder, done, end, size.type(width)) as (start, _):
                emit(_Lanes(builder, start, width))
                last_block = builder.block
            _unroll_only_if_constant(builder.module, last_block.terminator)
        done = end


def _unroll_only_if_constant(module: Any, jump_back: Any) -> None:
    """These loops are short. Unrolling one of unknown length costs more than it saves."""
    loop = ir.MDValue(module, [], str(len(module.metadata)))
    loop.operands = (loop, module.add_metadata(["llvm.loop.unroll.runtime.disable"]))
    jump_back.set_metadata("llvm.loop", loop)


def _operation(result: Any, kinds: tuple[Any, ...], emit: Callable[..., Any]) -> Any:
    """Tell numba the signature, and hand `emit` the arguments with the arrays unpacked."""
    arrays = [kind for kind in kinds if isinstance(kind, types.Array)]
    if any(array.layout != "C" or array.dtype != types.float32 for array in arrays):
        return None

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        unpacked = [
            context.make_array(kind)(context, builder, value) if kind in arrays else value
            for kind, value in zip(kinds, values, strict=True)
        ]
        return emit(builder, *unpacked)

    return result(*kinds), generate


@intrinsic
def dot(_: Any, a: Any, b: Any) -> Any:
    """sum(a * b)"""

    def emit(builder: Any, a: Any, b: Any) -> Any:
        sums = {
            width: cgutils.alloca_once(builder, ir.VectorType(FLOAT, width), zfill=True)
            for width in WIDTHS
        }

        def add_products(lanes: _Lanes) -> None:
            products = builder.fmul(lanes.load(a), lanes.load(b), flags=FUSE)
            so_far = builder.load(sums[lanes.width])
            builder.store(builder.fadd(so_far, products, flags=FUSE), sums[lanes.width])

        _sweep(builder, a.nitems, add_products)
        total = builder.load(sums[WIDTHS[0]])
        for width in (8, 4, 2, 1):  # fold the lanes in half until one is left
            mask = ir.VectorType(INT, width)
            low, high = (mask(list(range(first, first + width))) for first in (0, width))
            total = builder.fadd(*(builder.shuffle_vector(total, total, h) for h in (low, high)))
            if width in sums:
                total = builder.fadd(total, builder.load(sums[width]), flags=("nsz",))
        return builder.extract_element(total, INT(0))

    return _operation(types.float32, (a, b), emit)


@intrinsic
def mix(_: Any, out: Any, alpha: Any, a: Any, beta: Any, b: Any) -> Any:
    """out[:] = alpha * a + beta * b, where `out` may be `a` or `b`"""

    def emit(builder: Any, out: Any, alpha: Any, a: Any, beta: Any, b: Any) -> None:
        def combine(lanes: _Lanes) -> None:
            lanes.store(
                builder.fadd(lanes.scaled(alpha, a), lanes.scaled(beta, b), flags=FUSE), out
            )

        _sweep(builder, out.nitems, combine)

    return _operation(types.void, (out, types.float32, a, types.float32, b), emit)


@intrinsic
def clear(_: Any, out: Any) -> Any:
    """out[:] = 0"""

    def emit(builder: Any, out: Any) -> None:
        _sweep(builder, out.nitems, lambda lanes: lanes.store(lanes.type(None), out))

    return _operation(types.void, (out,), emit)


@intrinsic
def prefetch(_: Any, array: Any, position: Any) -> Any:
    """Start loading `array.flat[position]` into the processor's cache. Any dtype; never fails."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        data = context.make_array(array)(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(data, [values[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, INT, INT, INT])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [address, INT(0), INT(3), INT(1)])

    return types.void(array, types.intp), generate


@intrinsic
def shaped(_: Any, array: Any, shape: Any) -> Any:
    """The same array. `shape` must be its shape: the compiler may then use it as a constant."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        view = context.make_array(array)(context, builder, values[0])
        sizes = cgutils.unpack_tuple(builder, values[1])
        view.shape, view.nitems = values[1], reduce(builder.mul, sizes)
        return view._getvalue()

    return array(array, types.UniTuple(types.intp, array.ndim)), generate
