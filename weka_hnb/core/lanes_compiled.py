"""Teaches numba the functions of ``lanes``. Importing this module is all that it takes."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from weka_hnb.core import lanes

_VECTOR = ir.VectorType(ir.DoubleType(), lanes.WIDTH)
_COUNTS = ir.VectorType(ir.IntType(16), lanes.WIDTH)
_INT32 = ir.IntType(32)
_ALIGNMENT = ir.Constant(_INT32, 2)


class Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(name="weka_hnb.Lanes")


class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes_type: Lanes) -> None:
        super().__init__(manager, lanes_type, _VECTOR)


def _splat(builder: Any, value: Any) -> Any:
    blank = ir.Constant(ir.VectorType(value.type, lanes.WIDTH), ir.Undefined)
    first = builder.insert_element(blank, value, ir.Constant(_INT32, 0))
    return builder.shuffle_vector(first, blank, ir.Constant(ir.VectorType(_INT32, lanes.WIDTH), 0))


def _place(context: Any, builder: Any, signature: Any, args: Any) -> tuple[Any, Any]:
    """The address of the first lane, and the mask of the lanes that exist."""
    array = context.make_array(signature.args[0])(context, builder, args[0])
    first, available = (
        context.cast(builder, args[n], signature.args[n], types.int64) for n in (1, 2)
    )
    numbers = ir.Constant(ir.VectorType(available.type, lanes.WIDTH), list(range(lanes.WIDTH)))
    mask = builder.icmp_signed("<", numbers, _splat(builder, available))
    return builder.bitcast(builder.gep(array.data, [first]), _stored(signature).as_pointer()), mask


def _stored(signature: Any) -> Any:
    return _COUNTS if signature.args[0].dtype == types.uint16 else _VECTOR


def _call(builder: Any, name: str, returns: Any, *args: Any) -> Any:
    declared = ir.FunctionType(returns, [arg.type for arg in args])
    name = f"llvm.masked.{name}.v{lanes.WIDTH}{'i16' if returns == _COUNTS else 'f64'}.p0"
    return builder.call(cgutils.get_or_insert_function(builder.module, declared, name), args)


def _load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    address, mask = _place(context, builder, signature, args)
    stored = _stored(signature)
    loaded = _call(builder, "load", stored, address, _ALIGNMENT, mask, ir.Constant(stored, None))
    return loaded if stored == _VECTOR else builder.uitofp(loaded, _VECTOR)


def _store(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    address, mask = _place(context, builder, signature, args)
    _call(builder, "store", ir.VoidType(), args[3], address, _ALIGNMENT, mask)
    return context.get_dummy_value()


def _teach(
    function: Any, typer: Callable[..., Any], lower: Callable[..., Any], *takes: Any
) -> None:
    type_callable(function)(lambda context: typer)
    lower_builtin(function, *takes)(lower)


def _both_lanes(left: Any, right: Any) -> Lanes | None:
    return left if isinstance(left, Lanes) and left == right else None


register_model(Lanes)(_LanesModel)
_PLACE = (types.Array, types.Integer, types.Integer)
_teach(lanes.same, lambda value: Lanes(), lambda c, b, s, args: _splat(b, args[0]), types.float64)
_teach(lanes.load, lambda array, first, available: Lanes(), _load, *_PLACE)
_teach(lanes.store, lambda array, first, available, values: types.none, _store, *_PLACE, Lanes)
_teach(operator.add, _both_lanes, lambda c, builder, s, args: builder.fadd(*args), Lanes, Lanes)
_teach(operator.mul, _both_lanes, lambda c, builder, s, args: builder.fmul(*args), Lanes, Lanes)
