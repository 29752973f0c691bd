//go:build linux

// Package measure has what the benchmarks of whole programs share. It runs on Linux.
package measure

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// CPUTime reads a process's clock of user and system time, which is finer than the ticks in /proc.
func CPUTime(pid int) (time.Duration, error) {
	const schedulerClock = 2 // The clock's number is built as clock_getcpuclockid(3) builds it.
	var used unix.Timespec
	err := unix.ClockGettime(int32(^pid<<3|schedulerClock), &used)
	return time.Duration(used.Nano()), err
}

// Pause returns after the duration, or when ctx ends.
func Pause(ctx context.Context, duration time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
}

// Pick returns the names in a comma-separated list, or all if it is empty.
func Pick(list string, all []string) ([]string, error) {
	if list == "" {
		return all, nil
	}
	names := strings.Split(list, ",")
	for _, name := range names {
		if !slices.Contains(all, name) {
			return nil, fmt.Errorf("%q is not one of %s", name, strings.Join(all, ", "))
		}
	}
	return names, nil
}
