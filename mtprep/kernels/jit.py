"""Decorators that compile kernels with numba. Kernels are cached on disk and release the GIL."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any, cast

import numba
from llvmlite import ir
from numba import extending
from numba.core import caching, event, runtime

from mtprep.kernels.source_digest import compute_source_digest

# A cast for kernel arguments: numba compiles another specialisation of a kernel for every literal
# or narrower integer type that is passed to it.
int64 = cast(Callable[[int], int], numba.int64)


class _CompilationListener(event.Listener):  # type: ignore[misc]
    """Logs one message, to explain the delay, when a kernel is not in the cache."""

    is_logged = False

    def on_start(self, compilation: Any) -> None:
        module = compilation.data["dispatcher"].py_func.__module__ or ""
        if not self.is_logged and module.startswith("mtprep."):
            self.is_logged = True
            logging.getLogger(__name__).info("compiling for this machine; later runs skip this")

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _CompilationListener())


class _CacheEntry(caching.CompileResultCacheImpl):  # type: ignore[misc]
    def reduce(self, compiled: Any) -> tuple[Any, ...]:
        """Serialise `compiled` without its empty environments, which are never read.

        Loading an entry imports the module of each callee's environment.
        """
        *fields, environments = super().reduce(compiled)
        return *fields, [environment for environment in environments if environment.consts]


class _KernelCache(caching.FunctionCache):  # type: ignore[misc]
    """A cache that loads kernels without importing numba's compiler and scipy.

    numba's default cache imports both, which takes a third of the time of a short run.
    """

    _impl_class = _CacheEntry

    def __init__(self, function: Callable[..., Any]) -> None:
        # Finding the cache directory writes a test file, and most kernels are never loaded alone.
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        runtime.rtsys.initialize(context)
        try:
            super().__init__(self._function)
        except RuntimeError:  # Without a writable cache directory, every run compiles.
            return None
        try:
            return self._load_overload(signature, context)
        except Exception:  # Unpickling a truncated or corrupt file can raise almost anything.
            with suppress(OSError):
                self.flush()  # Saving reads the index, so it is replaced by an empty one.
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):  # On a full or read-only disk, the next run compiles again.
            super().save_overload(signature, compiled)


def _compile_kernel[Function: Callable[..., Any]](
    function: Function, **options: object
) -> Function:
    # numba names cache files after the function and invalidates them only when the function's file
    # changes. Without the digest, a kernel would keep stale copies of imported kernels and
    # constants.
    function.__qualname__ += f"_{compute_source_digest(function.__module__):08x}"
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(
        function
    )
    compiled._cache = _KernelCache(function)
    return cast(Function, compiled)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile `function` on its first call."""
    return _compile_kernel(function)


def entry_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile `function` as a kernel that only Python calls, with fixed argument types.

    Every call must have the types and array layouts of the first. They are inferred only once,
    because inferring the types of named tuples takes longer than tagging a sentence.
    """
    compiled: Any = _compile_kernel(function)
    entry_point = None

    @wraps(function)
    def call_kernel(*arguments: Any) -> Any:
        nonlocal entry_point
        if entry_point is None or numba.config.BOUNDSCHECK:
            types = tuple(map(numba.typeof, arguments))
            assert compiled.signatures in ([], [types]), "an entry kernel's types have changed"
            entry_point = compiled.compile(types)
        return entry_point(*arguments)

    return cast(Function, call_kernel)


def leaf_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile `function` without reference counting. It must not allocate or return an array.

    Counting references to array arguments costs more than the body of most small functions.
    """
    return _compile_kernel(function, _nrt=False)


def inline_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile `function` as a leaf kernel that is always inlined.

    This is for inner loops, where passing array arguments would cost more than the body.
    """
    return _compile_kernel(function, _nrt=False, forceinline=True)


def float_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile `function` as a leaf kernel whose float sums may be reordered and vectorised."""
    return _compile_kernel(
        function, _nrt=False, fastmath={"reassoc", "contract", "arcp", "nsz", "afn"}
    )


def intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    """Define an operation for kernels. `definition` returns its signature and LLVM IR generator."""
    return cast(Callable[..., Any], extending.intrinsic(definition))


@intrinsic
def prefetch_element(_: Any, array: Any, index: Any) -> Any:
    """Prefetch `array.flat[index]`. A prefetch never traps, so `index` may be out of range."""

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        int32 = ir.IntType(32)
        function_type = ir.FunctionType(ir.VoidType(), [address.type, int32, int32, int32])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=function_type)
        # The constants select a read, all cache levels, and the data cache.
        builder.call(function, [address, int32(0), int32(3), int32(1)])

    return numba.types.none(array, numba.types.intp), generate_code
