// Command query waits until a Prometheus server has results for a query, and prints them.
//
//	query URL PROMQL
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/prometheus/client_golang/api"
	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"
	"k8s.io/apimachinery/pkg/util/wait"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: query URL PROMQL")
	}
	samples, err := await(os.Args[1], os.Args[2])
	if err != nil {
		log.Fatalf("no result for %s: %v", os.Args[2], err)
	}
	for _, sample := range samples {
		fmt.Printf("  %12s  %s\n", sample.Value, sample.Metric)
	}
}

func await(address, query string) (model.Vector, error) {
	client, err := api.NewClient(api.Config{Address: address})
	if err != nil {
		return nil, err
	}
	var samples model.Vector
	var lastErr error
	err = wait.PollUntilContextTimeout(context.Background(), time.Second, 2*time.Minute, true, func(ctx context.Context) (bool, error) {
		var value model.Value
		value, _, _, lastErr = promv1.NewAPI(client).Query(ctx, query, time.Now())
		samples, _ = value.(model.Vector)
		return len(samples) > 0, nil
	})
	return samples, errors.Join(err, lastErr)
}
