//go:build !unix

package queue

import (
	"errors"
	"os"
)

// The CLI links this package on Windows too, and opens no queue.

func lockDir(string) (*os.File, error) { return nil, errors.ErrUnsupported }

func freeBytes(string) (int64, error) { return 0, errors.ErrUnsupported }
