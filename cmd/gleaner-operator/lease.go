package main

import (
	"fmt"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/leaderelection"
	"sigs.k8s.io/controller-runtime/pkg/recorder"
)

// renewDeadline is the manager's default, from which the lock takes its requests' time limit.
const renewDeadline = 10 * time.Second

// newLease returns the manager's usual lock, but for the Event that it records at each start.
func newLease(cluster *rest.Config, o *options) (resourcelock.Interface, error) {
	lock, err := leaderelection.NewResourceLock(rest.CopyConfig(cluster), noEvents{}, leaderelection.Options{
		LeaderElection: o.leaderElect, LeaderElectionID: o.leaderID, LeaderElectionNamespace: o.leaderNamespace, RenewDeadline: renewDeadline,
	})
	if err != nil {
		return nil, fmt.Errorf("-leader-elect; outside a cluster, set -leader-election-namespace: %w", err)
	}
	return lock, nil
}

type noEvents struct{ recorder.Provider }

func (noEvents) GetEventRecorderFor(string) record.EventRecorder { return nil }
