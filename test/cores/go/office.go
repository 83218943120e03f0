// Parks goroutines in many ways, and then dies in the way that its argument names. It imports little, so that it builds
// quickly. With one processor, every goroutine has run as far as it can by the time that main goes on.
package main

import (
	"errors"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"sync"
	"syscall"
	"time"
)

type code int
type remark string
type receipt struct{ a, b int }

var (
	ledger  sync.Mutex
	archive sync.RWMutex
	nowhere *int
)

func take(orders chan int) int { return <-orders }

// An array is passed on the stack.
//
//go:noinline
func clerk(orders chan int, desk [2]int) { println(take(orders), desk[1]) }

//go:noinline
func packer(shelf chan int) {
	for {
		shelf <- 1
	}
}

//go:noinline
func auditor() {
	ledger.Lock()
	println("audited")
}

//go:noinline
func reader() {
	archive.RLock()
	println("read")
}

//go:noinline
func switchboard(a, b chan int) {
	select {
	case <-a:
	case <-b:
	}
}

//go:noinline
func porter() {
	var ends [2]int
	syscall.Pipe(ends[:])
	syscall.Read(ends[0], make([]byte, 1))
}

//go:noinline
func latecomer() { println("too early") }

//go:noinline
func descend(depth int) int {
	var room [1024]byte
	room[depth%len(room)] = 1
	return descend(depth+1) + int(room[depth/2%len(room)]) // @overflow
}

//go:noinline
func survive(mishap func()) {
	defer func() { recover() }()
	mishap()
}

//go:noinline
func die(way string, list []int) {
	switch way {
	case "text":
		panic("no item " + strconv.Itoa(40+len(list))) // @text
	case "error":
		panic(errors.New("the till is shut")) // @error
	case "index":
		println(list[len(way)]) // @index
	case "code":
		panic(code(-len(list))) // @code
	case "remark":
		panic(remark("closed")) // @remark
	case "receipt":
		panic(receipt{1, len(list)}) // @receipt
	case "nil":
		*nowhere = 1 // @nil
	case "library":
		strconv.FormatInt(1, 100+len(list)) // @library
	case "nested":
		defer func() {
			recover()
			panic("second") // @nested
		}()
		panic("first")
	case "again":
		defer func() { panic(recover()) }() // @again
		panic(errors.New("once more"))
	case "survived":
		survive(func() { *nowhere = 1 })
		panic("later") // @survived
	case "unlock":
		new(sync.Mutex).Unlock() // @unlock
	case "overflow":
		descend(0)
	case "newborn":
		go latecomer()
		panic("hasty")
	case "stuck":
		select {} // @stuck
	case "idle":
		println("ready")
		time.Sleep(time.Hour)
	}
}

func main() {
	runtime.GOMAXPROCS(1)
	debug.SetMaxStack(64 << 10)
	way, orders, shelf := os.Args[1], make(chan int), make(chan int, 3)
	println("orders", orders)
	println("ledger", &ledger)
	println("archive", &archive)
	ledger.Lock()
	archive.Lock()
	for i := 0; i < 20; i++ {
		go clerk(orders, [2]int{7, i})
	}
	go packer(shelf)
	go auditor()
	go auditor()
	go reader()
	go switchboard(make(chan int), make(chan int))
	go func() {}()
	if way != "stuck" {
		go time.Sleep(time.Hour)
		go porter()
	}
	for i := 0; i < 1000; i++ {
		runtime.Gosched()
	}
	die(way, []int{1, 2, 3})
}
