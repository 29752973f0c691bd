// Command catalogue prints the name and image of each exporter that the catalogue says our tests run.
package main

import (
	"fmt"

	"gleaner.dev/gleaner/internal/exporter"
)

func main() {
	for _, entry := range exporter.Entries() {
		if entry.State == exporter.Tested && entry.Image.Repository != "" {
			fmt.Println(entry.Name, entry.Image)
		}
	}
}
