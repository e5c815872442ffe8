# The built-in and standard types through which a project's own types can pass.
# Whatever is absent here counts as outside the repository.

T = TypeVar("T")
K = TypeVar("K")
V = TypeVar("V")

class Iterable(Generic[T]):
    def __iter__(self) -> Iterator[T]: ...
    def __aiter__(self) -> Iterator[T]: ...

class Iterator(Iterable[T]):
    def __next__(self) -> T: ...
    def __anext__(self) -> T: ...

class Sequence(Iterable[T]):
    def __getitem__(self, at) -> T: ...
    def __add__(self, other) -> Self: ...
    def copy(self) -> Self: ...
    def pop(self) -> T: ...
    append: Method
    clear: Method
    count: Method
    extend: Method
    index: Method
    insert: Method
    remove: Method
    reverse: Method
    sort: Method

class list(Sequence[T]):
    def __init__(self, items: Iterable[T]): ...

class tuple(list[T]): ...

class deque(list[T]):
    def popleft(self) -> T: ...
    appendleft: Method

class set(list[T]):
    def __and__(self, other) -> Self: ...
    def __sub__(self, other) -> Self: ...
    def difference(self) -> Self: ...
    def intersection(self) -> Self: ...
    def symmetric_difference(self) -> Self: ...
    def union(self) -> Self: ...
    add: Method
    difference_update: Method
    discard: Method
    isdisjoint: Method
    issubset: Method
    issuperset: Method

class dict(Iterable[K], Generic[K, V]):
    def __init__(self, items: dict[K, V] | Iterable[tuple[K, V]]): ...
    def __getitem__(self, key) -> V: ...
    def copy(self) -> Self: ...
    def get(self, key) -> V: ...
    def items(self) -> Iterable[tuple[K, V]]: ...
    def keys(self) -> Iterable[K]: ...
    def pop(self, key) -> V: ...
    def popitem(self) -> tuple[K, V]: ...
    def setdefault(self, key) -> V: ...
    def values(self) -> Iterable[V]: ...
    fromkeys: Method
    move_to_end: Method
    update: Method

class defaultdict(dict[K, V]):
    def __init__(self, make: Callable[[], V]): ...

class str:
    capitalize: Method
    casefold: Method
    center: Method
    decode: Method
    encode: Method
    endswith: Method
    expandtabs: Method
    find: Method
    format: Method
    format_map: Method
    isalnum: Method
    isalpha: Method
    isascii: Method
    isdecimal: Method
    isdigit: Method
    isidentifier: Method
    islower: Method
    isnumeric: Method
    isspace: Method
    isupper: Method
    join: Method
    ljust: Method
    lower: Method
    lstrip: Method
    partition: Method
    removeprefix: Method
    removesuffix: Method
    replace: Method
    rfind: Method
    rindex: Method
    rjust: Method
    rpartition: Method
    rsplit: Method
    rstrip: Method
    split: Method
    splitlines: Method
    startswith: Method
    strip: Method
    title: Method
    translate: Method
    upper: Method
    zfill: Method

class int: ...
class bool: ...

class ContextManager(Generic[T]):
    def __enter__(self) -> T: ...
    def __aenter__(self) -> T: ...

class ExitStack:
    def __enter__(self) -> Self: ...
    def __aenter__(self) -> Self: ...
    def enter_context(self, manager: ContextManager[T] | T) -> T: ...
    def enter_async_context(self, manager: ContextManager[T] | T) -> T: ...

class Awaitable(Generic[T]):
    def __awaited__(self) -> T: ...
    def result(self) -> T: ...

class Coroutine(Awaitable[V], Generic[T, K, V]): ...

class Queue(Generic[T]):
    def get(self) -> T: ...
    def get_nowait(self) -> T: ...

class ref(Generic[T]):
    def __init__(self, target: T): ...
    def __call__(self) -> T: ...

class enumerate(Iterator[tuple[int, T]], Generic[T]):
    def __init__(self, items: Iterable[T]): ...

class chain(Iterator[T]):
    def __init__(self, *items: Iterable[T]): ...
    def from_iterable(self, items: Iterable[Iterable[T]]) -> Iterator[T]: ...

def closing(thing: T) -> ContextManager[T]: ...
def copy(original: T) -> T: ...
def field(default: T, default_factory: Callable[[], T]) -> T: ...
def filter(keep: Callable[[T], bool], items: Iterable[T]) -> Iterator[T]: ...
def getattr(owner, name): ...
def iter(items: Iterable[T]) -> Iterator[T]: ...
def map(change: Callable[[T], V], items: Iterable[T]) -> Iterator[V]: ...
def max(items: Iterable[T], key: Callable[[T], K]) -> T: ...
def next(items: Iterable[T]) -> T: ...
def sorted(items: Iterable[T], key: Callable[[T], K]) -> list[T]: ...
def zip(first: Iterable[K], second: Iterable[V]) -> Iterator[tuple[K, V]]: ...

AbstractSet = FrozenSet = MutableSet = Set = WeakSet = frozenset = set
AbstractAsyncContextManager = AbstractContextManager = AsyncContextManager = ContextManager
AsyncExitStack = ExitStack
AsyncGenerator = AsyncIterator = Generator = Iterator
AsyncIterable = Collection = KeysView = Reversible = ValuesView = Iterable
ChainMap = Dict = Mapping = MutableMapping = OrderedDict = dict
ContextVar = LifoQueue = PriorityQueue = SimpleQueue = Queue
DefaultDict = defaultdict
Deque = deque
Future = Task = Awaitable
List = MutableSequence = list
ReferenceType = ref
WeakKeyDictionary = WeakValueDictionary = dict
bytes = str
cycle = islice = reversed = iter
create_task = deepcopy = ensure_future = partial = proxy = replace = wait_for = copy
min = max

from builtins import Method
from builtins import (
    ArithmeticError, AssertionError, AttributeError, BaseException, BaseExceptionGroup,
    BlockingIOError, BrokenPipeError, BufferError, BytesWarning, ChildProcessError,
    ConnectionAbortedError, ConnectionError, ConnectionRefusedError, ConnectionResetError,
    DeprecationWarning, EOFError, Ellipsis, EncodingWarning, EnvironmentError, Exception,
    ExceptionGroup, FileExistsError, FileNotFoundError, FloatingPointError, FutureWarning,
    GeneratorExit, IOError, ImportError, ImportWarning, IndentationError, IndexError,
    InterruptedError, IsADirectoryError, KeyError, KeyboardInterrupt, LookupError, MemoryError,
    ModuleNotFoundError, NameError, NotADirectoryError, NotImplemented, NotImplementedError,
    OSError, OverflowError, PendingDeprecationWarning, PermissionError, ProcessLookupError,
    RecursionError, ReferenceError, ResourceWarning, RuntimeError, RuntimeWarning,
    StopAsyncIteration, StopIteration, SyntaxError, SyntaxWarning, SystemError, SystemExit,
    TabError, TimeoutError, TypeError, UnboundLocalError, UnicodeDecodeError,
    UnicodeEncodeError, UnicodeError, UnicodeTranslateError, UnicodeWarning, UserWarning,
    ValueError, Warning, ZeroDivisionError, __import__, abs, aiter, all, anext, any, ascii, bin,
    breakpoint, bytearray, callable, chr, classmethod, compile, complex, delattr, dir, divmod,
    eval, exec, exit, float, format, globals, hasattr, hash, help, hex, id, input, isinstance,
    issubclass, len, locals, memoryview, object, oct, open, ord, pow, print, property, quit,
    range, repr, round, setattr, slice, staticmethod, sum, super, type, vars,
)  # fmt: skip
