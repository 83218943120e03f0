// Go calls C, which calls Go, twice over; then C aborts. With the argument "park", the first callback
// leaves that to another goroutine.
package main

// void relay(int depth);
import "C"
import (
	"os"
	"runtime"
)

//export enter
func enter(depth C.int) {
	if os.Args[1] == "park" {
		runtime.GOMAXPROCS(1)
		go func() { C.relay(-1) }()
		select {}
	}
	C.relay(depth) // @main.enter
}

func main() {
	C.relay(2) // @main.main
}
