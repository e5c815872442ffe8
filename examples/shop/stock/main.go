package main

import (
	"fmt"

	"example.com/stock/store"
)

func main() {
	fmt.Println(store.Open().Count("tea"))
}
