//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
)

const (
	sealedVariable = "GLEANER_BENCHMARK_SEALED"
	// podRange is routed to the loopback interface, so that one listener answers for every pod.
	podRange = "10.128.0.0/9"
)

// sealed runs the benchmark in a copy of this program that has a network namespace of its own,
// with no route out: the collectors dial addresses that on the machine's network are someone else's.
func sealed(ctx context.Context, benchmark func() error) error {
	if os.Getenv(sealedVariable) == "" {
		return runSealedCopy(ctx)
	}
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	if slices.ContainsFunc(interfaces, func(i net.Interface) bool { return i.Flags&net.FlagUp != 0 }) {
		return errors.New("this is not a new network namespace: unset " + sealedVariable)
	}
	setUp := exec.CommandContext(ctx, "ip", "-batch", "-")
	setUp.Stdin = strings.NewReader("link set lo up\nroute add local " + podRange + " dev lo src 127.0.0.1\n")
	if output, err := setUp.CombinedOutput(); err != nil {
		return fmt.Errorf("set up the network namespace with iproute2's ip: %w: %s", err, output)
	}
	return benchmark()
}

func runSealedCopy(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	command := exec.CommandContext(ctx, self, os.Args[1:]...)
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.Stdout, command.Stderr, command.Env = os.Stdout, os.Stderr, append(os.Environ(), sealedVariable+"=1")
	command.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	if err := command.Start(); err != nil {
		return fmt.Errorf("make a user and a network namespace, which may need root: %w", err)
	}
	return command.Wait()
}
