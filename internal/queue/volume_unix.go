//go:build unix

package queue

import (
	"errors"
	"fmt"
	"os"
	"syscall"
)

const writable = 0x2 // W_OK of access(2).

// lockDir takes a writable directory for this process alone.
func lockDir(dir string) (*os.File, error) {
	if err := syscall.Access(dir, writable); err != nil {
		return nil, fmt.Errorf("write to %s: %w", dir, err)
	}
	f, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(fmt.Errorf("lock %s, which only one process may use: %w", dir, err), f.Close())
	}
	return f, nil
}

func freeBytes(dir string) (int64, error) {
	var stat syscall.Statfs_t
	if err := syscall.Statfs(dir, &stat); err != nil {
		return 0, fmt.Errorf("measure the volume of %s: %w", dir, err)
	}
	return int64(stat.Bavail * uint64(stat.Bsize)), nil
}
