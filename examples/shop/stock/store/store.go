// Package store counts what is on the shelves.
package store

// Store knows how many of each item there are.
type Store interface {
	Count(item string) int
}

type memory map[string]int

func (m memory) Count(item string) int {
	return m[item]
}

// Open returns an empty store.
func Open() Store {
	return memory{}
}
