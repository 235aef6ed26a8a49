"""How kernels are compiled and cached.

Left to itself, numba optimises each function and makes machine code of it, with copies of all that
it calls, and then again in each caller. Here a kernel is only translated to LLVM's IR, and each
entry is optimised once, as a whole. All use of numba's internals is in this file.
"""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any, cast

import numba
from llvmlite.binding import Linkage, create_pass_builder, create_pipeline_tuning_options
from numba.core import cgutils
from numba.core.caching import InTreeCacheLocator
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, Flags, compile_extra
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.core.typed_passes import NopythonRewrites
from numba.core.untyped_passes import InlineClosureLikes
from numba.extending import intrinsic, lower_builtin, type_callable

from biogp.engine.search.runtime import cache
from biogp.engine.search.runtime.examples import example
from biogp.engine.search.runtime.records import Array

# LLVM would use only half of AVX-512's registers. Other processors are not affected.
WIDEST_VECTORS = '"prefer-vector-width"="512"'
# LLVM's own is 250. With this, and no unrolled loops, the code is quicker to make and as fast.
INLINING_THRESHOLD = 40
OPTIONS = {
    "error_model": "numpy",
    "nogil": True,  # threads breed side by side, and a worker's heartbeat keeps beating
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},  # the full set would delete NaN checks
    "no_cfunc_wrapper": True,
    "_nrt": False,  # kernels allocate nothing, and counting references outweighed the small ones
}
ENTRIES: dict[str, Any] = {}  # by name


class Locator(InTreeCacheLocator):  # type: ignore[misc]
    """Keys numba's cache on the folder's digest alone, so that it survives a move or an image."""

    def get_cache_path(self) -> str:
        return str(cache.FOLDER)

    def ensure_cache_path(self) -> None:
        """numba would refuse a folder that it can only read. `cache` has made the folder."""

    def get_source_stamp(self) -> str:
        return cache.FOLDER.name


class KernelLibrary(JITCodeLibrary):  # type: ignore[misc]
    """A kernel's IR, left as it is for the entries that call it."""

    def _optimize_functions(self, module: Any) -> None:
        pass

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            set.add(function.attributes, WIDEST_VECTORS)  # llvmlite's own `add` knows only a few
        super().add_ir_module(module)

    def finalize(self) -> None:
        self._finalized = True

    def with_callees(self) -> list[Any]:
        """At any depth. Each follows a caller, since the linker drops what nothing has called."""
        return [self, *dict.fromkeys(self._linking_libraries)]


class SealedLibrary(JITCodeLibrary):  # type: ignore[misc]
    """An entry's machine code, which calls no copy of a kernel but its own.

    numba links callees in as weak symbols. Under `fastmath` the optimiser may reorder a sum, so
    the copies in two entries can round differently. A weak symbol resolves to the first copy in
    the process, so one seed would give a result for each order in which the entries were loaded.
    """

    def _optimize_functions(self, module: Any) -> None:
        pass

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:
                function.linkage = Linkage.internal
        options = create_pipeline_tuning_options(speed_level=3)
        options.loop_vectorization, options.loop_unrolling = True, False
        options.inlining_threshold = INLINING_THRESHOLD
        builder = create_pass_builder(self._codegen._tm, options)
        builder.getModulePassManager().run(self._final_module, builder)


class QuickFlags(Flags):  # type: ignore[misc]
    """numba looks up every overload that it tries by the flags, and is slow to compare its own."""

    def __hash__(self) -> int:
        return len(self._values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, QuickFlags) and self._values == other._values


class KernelCompiler(Compiler):  # type: ignore[misc]
    """numba's usual pipeline, less the passes for inner functions and array expressions."""

    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        unused = (InlineClosureLikes, NopythonRewrites)
        pipeline.passes = [each for each in pipeline.passes if each[0] not in unused]
        pipeline.finalize()
        return [pipeline]


class EntryCompiler(KernelCompiler):
    """The same, into a sealed library."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        library = SealedLibrary(self.state.targetctx.codegen(), function.__qualname__)
        library.enable_object_caching()
        self.state.library = library
        return super().compile_extra(function)


def _check_digested(function: Callable[..., Any]) -> None:
    if function.__module__ not in cache.SOURCES:
        raise ImportError(
            f"The cache would miss an edit to {function.__module__}.{function.__name__}. "
            f"Define it in a module of the search that has `from {__name__} import ...`."
        )


def _translate(function: Callable[..., Any], arguments: tuple[Any, ...], is_inlined: bool) -> Any:
    flags = QuickFlags()
    cpu_target.options.parse_as_flags(flags, OPTIONS | {"nopython": True})
    flags.forceinline = is_inlined
    flags.no_compile = flags.no_cpython_wrapper = True
    typing, target = cpu_target.typing_context, cpu_target.target_context
    library = KernelLibrary(target.codegen(), function.__qualname__)
    return compile_extra(
        typing, target, function, arguments, None, flags, {}, library, KernelCompiler
    )


def _register[F: Callable[..., Any]](function: F, is_inlined: bool) -> F:
    """Teach numba to call a function, which is translated once for each set of argument types."""
    _check_digested(function)
    translated = functools.cache(functools.partial(_translate, function, is_inlined=is_inlined))

    @functools.wraps(function)
    def typer(*given: Any, **named: Any) -> Any:
        return translated(inspect.signature(function).bind(*given, **named).args).signature

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        callee = translated(signature.args)
        context.add_linking_libs(callee.library.with_callees())
        return context.call_internal(builder, callee.fndesc, signature, values)

    type_callable(function)(lambda _: typer)
    lower_builtin(function, numba.types.VarArg(numba.types.Any))(generate)
    return function


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile a function into the kernels that call it. They must give all its arguments."""
    return _register(function, is_inlined=False)


def inlined[F: Callable[..., Any]](function: F) -> F:
    """Compile a function into the body of each loop that calls it, so that the loop vectorises."""
    return _register(function, is_inlined=True)


def entry[F: Callable[..., Any]](function: F) -> F:
    """Compile a function that Python calls, and keep it on disk."""
    _check_digested(function)
    if function.__name__ in ENTRIES:
        raise ImportError(f"Two entries are named {function.__name__}. Rename one.")
    usual = numba.config.CACHE_LOCATOR_CLASSES
    numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.Locator"
    try:
        compiled = numba.njit(cache=True, pipeline_class=EntryCompiler, **OPTIONS)(function)
    finally:
        numba.config.CACHE_LOCATOR_CLASSES = usual
    ENTRIES[function.__name__] = compiled
    return cast(F, compiled)


def signature_of(name: str) -> tuple[Any, ...]:
    """The types of an entry's arguments, from its annotations."""
    parameters = inspect.signature(ENTRIES[name].py_func).parameters.values()
    return tuple(numba.typeof(example(each.annotation)) for each in parameters)


def build(name: str) -> None:
    """Compile an entry, unless the cache has it."""
    ENTRIES[name].compile(signature_of(name))


def load(name: str) -> bool:
    """Whether an entry is ready, or could be loaded from the cache.

    numba's own way first sets up its whole compiler, which takes longer than all the loading.
    """
    compiled, signature = ENTRIES[name], signature_of(name)
    with global_compiler_lock:
        if signature in compiled.signatures:
            return True
        cached = compiled._cache._load_overload(signature, compiled.targetctx)
        if cached is not None:
            compiled.add_overload(cached)
    return cached is not None


def switch[Result](
    kernels: Sequence[Callable[..., Result]],
) -> Callable[[int, tuple[Any, ...]], Result]:
    """A compiled `kernels[index](*arguments)`, for kernels of one signature."""

    def typer(typing: Any, index: Any, arguments: Any) -> Any:
        callees = [typing.resolve_value_type(each) for each in kernels]
        signatures = [callee.get_call_type(typing, tuple(arguments), {}) for callee in callees]
        returns = signatures[0].return_type

        def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
            result = cgutils.alloca_once(builder, context.get_value_type(returns), zfill=True)
            unpacked = cgutils.unpack_tuple(builder, values[1])
            done = builder.append_basic_block()
            cases = builder.switch(values[0], done)
            for case, (callee, signature) in enumerate(zip(callees, signatures, strict=True)):
                block = builder.append_basic_block()
                cases.add_case(case, block)
                builder.position_at_end(block)
                builder.store(context.get_function(callee, signature)(builder, unpacked), result)
                builder.branch(done)
            builder.position_at_end(done)
            return builder.load(result)

        return returns(index, arguments), generate

    return cast(Callable[[int, tuple[Any, ...]], Result], intrinsic(typer))


def _fetch_and_add(_: Any, counter: Any, step: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        address = context.make_array(counter)(context, builder, values[0]).data
        return builder.atomic_rmw("add", address, values[1], "monotonic")

    return numba.int64(counter, numba.int64), generate


# Atomically adds to the first item of an array, and gives what it held.
fetch_and_add: Callable[[Array[int], int], int] = intrinsic(_fetch_and_add)
