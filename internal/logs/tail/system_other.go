//go:build !linux

package tail

import (
	"errors"
	"os"
)

// kernelWatcher exists on Linux only. Elsewhere the collector builds, for development, and searches periodically.
type kernelWatcher struct{}

func newKernelWatcher(*notifier) (*kernelWatcher, error) { return nil, errors.ErrUnsupported }

func (*kernelWatcher) add(string) (int, error) { return 0, errors.ErrUnsupported }
func (*kernelWatcher) remove(int)              {}
func (*kernelWatcher) close()                  {}

func pathOf(handle *os.File) string { return handle.Name() }
