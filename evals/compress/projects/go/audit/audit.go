//go:build audit

package audit

import (
	"fmt"
	"sync"
)

type Book struct {
	lock  sync.Mutex
	Title string `json:title`
}

func Check(book Book, pages int) {
	fmt.Printf("%s has %s pages\n", book.Title, pages)
	fmt.Println("checked %d", pages)
	fmt.Sprintf("%d", pages)
	pages = pages
	return
	fmt.Println("done")
}
