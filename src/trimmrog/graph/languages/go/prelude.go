//go:build ignore

// What the resolver needs to know of Go's built-in types and functions, and of the standard
// library's generics, through which a project's own types come back out. It is never compiled.
package prelude

// Ranging gives _first and _element, indexing gives _element, and receiving gives _first.

type _slice[E any] interface {
	_first() int
	_element() E
}

type _map[K, V any] interface {
	_first() K
	_element() V
}

type _channel[E any] interface {
	_first() E
}

type error interface {
	Error() string
}

type string _slice[byte]
type byte = uint8
type rune = int32

type (
	any        struct{}
	bool       struct{}
	comparable struct{}
	complex64  struct{}
	complex128 struct{}
	float32    struct{}
	float64    struct{}
	int        struct{}
	int8       struct{}
	int16      struct{}
	int32      struct{}
	int64      struct{}
	uint       struct{}
	uint8      struct{}
	uint16     struct{}
	uint32     struct{}
	uint64     struct{}
	uintptr    struct{}
)

func append[S any](slice S, more ...any) S
func cap(v any) int
func clear(v any)
func close(channel any)
func complex(r, i any) complex128
func copy(to, from any) int
func delete(from, key any)
func imag(c any) float64
func len(v any) int
func max[T any](values ...T) T
func min[T any](values ...T) T
func panic(v any)
func print(values ...any)
func println(values ...any)
func real(c any) float64
func recover() any

// From here on, package_Name stands for package.Name. Arguments that do not shape a result are
// left out.

type iter_Seq[V any] func(yield func(V) bool)
type iter_Seq2[K, V any] func(yield func(K, V) bool)

func iter_Pull[V any](seq iter_Seq[V]) (func() (V, bool), func())
func iter_Pull2[K, V any](seq iter_Seq2[K, V]) (func() (K, V, bool), func())

func slices_AppendSeq[S any](slice S) S
func slices_Clip[S any](slice S) S
func slices_Clone[S any](slice S) S
func slices_Compact[S any](slice S) S
func slices_CompactFunc[S any](slice S) S
func slices_Concat[S any](slice S) S
func slices_Delete[S any](slice S) S
func slices_DeleteFunc[S any](slice S) S
func slices_Grow[S any](slice S) S
func slices_Insert[S any](slice S) S
func slices_Repeat[S any](slice S) S
func slices_Replace[S any](slice S) S
func slices_Max[E any](slice []E) E
func slices_MaxFunc[E any](slice []E) E
func slices_Min[E any](slice []E) E
func slices_MinFunc[E any](slice []E) E
func slices_Collect[E any](seq iter_Seq[E]) []E
func slices_Sorted[E any](seq iter_Seq[E]) []E
func slices_SortedFunc[E any](seq iter_Seq[E]) []E
func slices_SortedStableFunc[E any](seq iter_Seq[E]) []E
func slices_All[E any](slice []E) iter_Seq2[int, E]
func slices_Backward[E any](slice []E) iter_Seq2[int, E]
func slices_Chunk[S any](slice S) iter_Seq[S]
func slices_Values[E any](slice []E) iter_Seq[E]

func maps_All[K, V any](m map[K]V) iter_Seq2[K, V]
func maps_Clone[M any](m M) M
func maps_Collect[K, V any](seq iter_Seq2[K, V]) map[K]V
func maps_Keys[K, V any](m map[K]V) iter_Seq[K]
func maps_Values[K, V any](m map[K]V) iter_Seq[V]

func cmp_Or[T any](values ...T) T
func errors_AsType[E any](err error) (E, bool)
func sync_OnceValue[T any](compute func() T) func() T
func sync_OnceValues[A, B any](compute func() (A, B)) func() (A, B)

type atomic_Pointer[T any] interface {
	Load() *T
	Swap(value *T) *T
}
