//go:build ledger

package ledger

import (
	"fmt"
	"log"
	"testing"
	"time"
)

func TestRows(t *testing.T) {
	for n := range 25 {
		t.Run(fmt.Sprint("row_", n), func(t *testing.T) {
			log.Printf("opening the ledger for row %d", n)
			t.Logf("checked %d entries", n*3)
			if n == 17 {
				t.Errorf("row %d differs:\n got: %q\nwant: %q", n, "12,50", "12.50")
			}
		})
	}
}

func Example_total() {
	fmt.Println("total: 41")
	// Output: total: 42
}

func TestSync(t *testing.T) { time.Sleep(time.Minute) }

func BenchmarkSum(b *testing.B) {
	for _, size := range []int{1, 2, 4, 8, 16, 32, 64, 128, 256, 512} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for range b.N {
				_ = make([]int, size)
			}
		})
	}
}
