package main

import (
	"sort"
	"sync"

	"example.test/acme/depot/stock"
)

func main() {
	var wait sync.WaitGroup
	wait.Add(1)
	for i := 0; i < 12; i++ {
		go func() { wait.Wait() }()
	}
	sizes := []int{4, 0, 6}
	sort.Slice(sizes, func(a, b int) bool { return stock.Boxes(24, sizes[a]) < stock.Boxes(24, sizes[b]) })
}
