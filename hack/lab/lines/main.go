// Command lines writes numbered lines, for tests of log collection.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"
)

func main() {
	count := flag.Int("count", 1, "How many lines to write.")
	rate := flag.Int("rate", 100, "Lines a second.")
	padding := flag.Int("padding", 0, "Bytes to add to each.")
	stay := flag.Bool("stay", false, "Wait for SIGTERM afterwards.")
	flag.Parse()

	start, pad := time.Now(), strings.Repeat("x", *padding)
	for n := range *count {
		time.Sleep(time.Until(start.Add(time.Duration(n) * time.Second / time.Duration(*rate))))
		fmt.Printf("line %d %s.\n", n+1, pad)
	}
	if *stay {
		stop := make(chan os.Signal, 1)
		signal.Notify(stop, syscall.SIGTERM)
		<-stop
	}
}
