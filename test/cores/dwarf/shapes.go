package main

func double(n int) int { return n * 2 }

func main() { println(double(len(make([]int, 3)))) }
