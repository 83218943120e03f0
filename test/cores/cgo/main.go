// Go calls C, which calls Go, twice over; then C aborts.
package main

// void relay(int depth);
import "C"

//export enter
func enter(depth C.int) {
	C.relay(depth) // @main.enter
}

func main() {
	C.relay(2) // @main.main
}
