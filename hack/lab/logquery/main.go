// Command logquery waits until a VictoriaLogs has lines for a query, and prints them under their streams.
//
//	logquery URL LOGSQL
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"gleaner.dev/gleaner/hack/logsql"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: logquery URL LOGSQL")
	}
	var rows []logsql.Row
	var lastErr error
	if err := wait.PollUntilContextTimeout(context.Background(), time.Second, 2*time.Minute, true, func(ctx context.Context) (bool, error) {
		rows, lastErr = logsql.Query(ctx, os.Args[1], os.Args[2])
		return len(rows) > 0, nil
	}); err != nil {
		log.Fatalf("no result for %s: %v", os.Args[2], errors.Join(err, lastErr))
	}
	for i, row := range rows {
		if i == 0 || row["_stream"] != rows[i-1]["_stream"] {
			fmt.Printf("    %s\n", row["_stream"])
		}
		fmt.Printf("      %s\n", row["_msg"])
	}
}
