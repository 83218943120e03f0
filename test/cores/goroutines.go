// Ways for a Go program to die, chosen by its argument. It imports little, so that it builds quickly.
package main

import (
	"os"
	"runtime/debug"
	"sync"
)

type ledger struct {
	total *int
	lock  sync.Mutex
}

func store(total *int, amount int) {
	*total = amount // @main.store
}

// A leaf without a frame: where there is a link register, its return address is still in that.
//
//go:noinline
func post(total *int, amount int) {
	store(total, amount*2) // @main.post
}

//go:noinline
func descend(depth int) int {
	var room [4096]byte
	room[depth%len(room)] = 1
	return descend(depth+1) + int(room[depth/2%len(room)])
}

//go:noinline
func release(book *ledger) {
	book.lock.Unlock() // @main.release
}

func (book *ledger) apply(way string) {
	switch way {
	case "fault":
		post(book.total, 1) // @fault
	case "overflow":
		descend(0)
	case "fatal":
		release(book)
	}
}

//go:noinline
func worker(way string, done chan bool) {
	new(ledger).apply(way) // @main.worker
	done <- true
}

func main() {
	done := make(chan bool)
	debug.SetMaxStack(64 << 10)
	go worker(os.Args[1], done)
	<-done
}
