package stock

import "fmt"

type Shelf struct{ Counts map[string]int }

func (s *Shelf) Put(name string, n int) { s.Counts[name] += n }

func Boxes(items, perBox int) int { return items / perBox }

func Label(name string, n int) string { return fmt.Sprintf("%s: %d", name, n) }
