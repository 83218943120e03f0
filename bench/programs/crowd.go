// crowd COUNT: parks that many goroutines, each seven calls deep, and aborts.
package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"syscall"
	"unsafe"
)

//go:noinline
func wait(depth int, never chan int) int {
	if depth == 0 {
		return <-never
	}
	return wait(depth-1, never) + 1
}

func main() {
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(-1)
	count, _ := strconv.Atoi(os.Args[1])
	never := make(chan int)
	for i := 0; i < count; i++ {
		go wait(6, never)
		runtime.Gosched()
	}
	runtime.Gosched()
	// Without the runtime's handler, which would print every stack first.
	var byDefault [4]uint64
	syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(syscall.SIGABRT), uintptr(unsafe.Pointer(&byDefault)), 0, 8, 0, 0)
	syscall.Tgkill(syscall.Getpid(), syscall.Gettid(), syscall.SIGABRT)
}
