package stock

import (
	"fmt"
	"testing"
)

func TestLabel(t *testing.T) {
	for n := 0; n < 40; n++ {
		t.Run(fmt.Sprint("count_", n), func(t *testing.T) {
			t.Parallel()
			if got := Label("nut", n); got != fmt.Sprint("nut: ", n) {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestBoxes(t *testing.T) {
	for _, c := range []struct {
		name             string
		items, per, want int
	}{{"exact", 12, 6, 2}, {"one over", 13, 6, 3}, {"less than a box", 2, 6, 1}, {"none", 0, 6, 0}} {
		t.Run(c.name, func(t *testing.T) {
			t.Logf("packing %d items", c.items)
			if got := Boxes(c.items, c.per); got != c.want {
				t.Errorf("Boxes(%d, %d) = %d, want %d", c.items, c.per, got, c.want)
			}
		})
	}
}

func TestImport(t *testing.T) { t.Skip("needs a warehouse export") }

func TestPut(t *testing.T) {
	var shelf Shelf
	shelf.Put("bolt", 3)
}
