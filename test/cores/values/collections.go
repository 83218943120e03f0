// Go's strings, slices, maps, channels and interfaces.
package main

import (
	"errors"
	"fmt"
	"runtime/debug"
)

type Item struct {
	Name  string
	Price int
}

var (
	name     = "north"
	counts   = []int{3, 1, 4}
	items    = []Item{{"tea", 4}}
	small    = map[string]int{"tea": 4}
	large    = map[int]int{}
	absent   map[int]int
	queue    = make(chan string, 3)
	number   interface{}
	pointer  interface{}
	record   interface{}
	nothing  interface{}
	failure  error
	nowhere  *int
	featured = &Item{"jam", 3}
)

func ask(expression string, format string, values ...interface{}) {
	fmt.Printf("ask %s\t"+format+"\n", append([]interface{}{expression}, values...)...)
}

//go:noinline
func restock(label string, batch []int) {
	ask("label", "%q", label)
	ask("batch[1]", "%d", batch[1])
	ask("name", "%q", name)
	ask("main.name", "%q", name)
	ask("counts", "{%d, %d, %d}", counts[0], counts[1], counts[2])
	ask("items", "{{Name = %q, Price = %d}}", items[0].Name, items[0].Price)
	ask("featured.Name", "%q", featured.Name)
	ask("small", "{[\"tea\"] = %d}", small["tea"])
	ask("small[\"tea\"]", "%d", small["tea"])
	for key := 0; key < len(large); key += 97 {
		ask(fmt.Sprintf("large[%d]", key), "%d", large[key])
	}
	ask("absent", "nil")
	ask("queue", "{\"c\", \"d\"}")
	ask("number", "%d", number)
	ask("pointer.Price", "%d", pointer.(*Item).Price)
	ask("record", "{Name = %q, Price = 4}", record.(Item).Name)
	ask("nothing", "nil")
	ask("failure.s", "%q", failure.Error())
	fmt.Println("length", len(large), len(absent), nothing)
	*nowhere = len(label) + len(batch)
}

func main() {
	debug.SetTraceback("crash")
	// The older kind of map is still moving its entries at this length.
	for key := 0; key < 1670; key++ {
		large[key] = key * 3
	}
	for _, word := range []string{"a", "b", "c"} {
		queue <- word
	}
	<-queue
	<-queue
	queue <- "d"
	number, pointer, record, failure = 1000+len(name), featured, items[0], errors.New("sold out")
	restock(name[1:], counts[1:])
}
