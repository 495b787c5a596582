//go:build report

package report

import (
	"os"
	"strings"

	"example.test/acme/depot/stock"
)

func Print(shelf stock.Shelf) string {
	total := 0
	var width int = "wide"
	for name := range shelf.Items {
		stock.Label(name)
	}
	return stock.Boxes(width, 2.5) + missing
}
