//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"regexp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// publication follows the Secrets that an operator writes.
type publication struct {
	operator
	arrivals chan arrival
	secrets  secrets
}

type arrival struct {
	at     time.Time
	secret *corev1.Secret
}

// follow notes the time of each change as it arrives, so that decoding is no part of what is measured.
func (c *cluster) follow(ctx context.Context, o operator) (*publication, error) {
	var list corev1.SecretList
	where := client.InNamespace(o.agent[0].GetNamespace())
	if err := c.List(ctx, &list, where); err != nil {
		return nil, err
	}
	stream, err := c.Watch(ctx, &list, where, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: list.ResourceVersion}})
	if err != nil {
		return nil, err
	}
	p := &publication{operator: o, arrivals: make(chan arrival, 1<<14), secrets: secrets{}}
	go func() {
		defer close(p.arrivals)
		for event := range stream.ResultChan() {
			if secret, ok := event.Object.(*corev1.Secret); ok {
				p.arrivals <- arrival{time.Now(), secret}
			}
		}
	}()
	return p, nil
}

// await returns the time of the change after which the configuration first passed the check.
func (p *publication) await(ctx context.Context, check func([][]byte) bool) (time.Time, error) {
	for {
		select {
		case <-ctx.Done():
			return time.Time{}, context.Cause(ctx)
		case change, open := <-p.arrivals:
			if !open {
				return time.Time{}, errors.New("the watch of the Secrets has ended")
			}
			p.secrets[change.secret.Name] = change.secret.Data
			if config, err := p.read(p.secrets); err != nil || check(config) {
				return change.at, err
			}
		}
	}
}

func holds(text string) func([][]byte) bool {
	return func(config [][]byte) bool {
		return slices.ContainsFunc(config, func(part []byte) bool { return bytes.Contains(part, []byte(text)) })
	}
}

var firstJobName = regexp.MustCompile(`serviceMonitor/team-\d+/app-\d+/0`)

func holdsMonitors(count int) func([][]byte) bool {
	return func(config [][]byte) bool {
		names := sets.Set[string]{}
		for _, part := range config {
			for _, name := range firstJobName.FindAll(part, -1) {
				names.Insert(string(name))
			}
		}
		return len(names) == count
	}
}
