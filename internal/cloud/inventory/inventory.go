// Package inventory is the provider for machines that no cloud knows: a file that lists them.
package inventory

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"gleaner.dev/gleaner/internal/cloud"
)

const (
	maxBytes  = 4 << 20
	pollEvery = time.Second
	// settle is how long a file must stay the same. Half of one can be valid, and would remove labels.
	settle = 200 * time.Millisecond
)

// File is an inventory on disk.
type File struct {
	path   string
	listed map[string]cloud.Instance
}

// New reads nothing yet.
func New(path string) *File { return &File{path: path} }

// ID is the Node's name, since bare metal seldom has a provider ID.
func (*File) ID(nodeName, _ string) (string, error) { return nodeName, nil }

// List reads the file again. One that has a fault is refused whole.
func (f *File) List(context.Context) ([]cloud.Instance, error) {
	first, err := f.read()
	if err != nil {
		return nil, err
	}
	time.Sleep(settle)
	if second, err := f.read(); err != nil || !bytes.Equal(first, second) {
		return nil, fmt.Errorf("inventory %s is still being written", f.path)
	}
	listed, err := parse(first)
	if err != nil {
		return nil, fmt.Errorf("inventory %s: %w", f.path, err)
	}
	f.listed = listed
	return slices.Collect(maps.Values(listed)), nil
}

// Get answers from the last good List.
func (f *File) Get(_ context.Context, id string) (cloud.Instance, error) {
	if instance, ok := f.listed[id]; ok {
		return instance, nil
	}
	return cloud.Instance{ID: id, State: cloud.Unlisted}, nil
}

// Watch polls, which follows a ConfigMap's links and an editor's renames alike.
func (f *File) Watch(ctx context.Context, changed func()) {
	var last os.FileInfo
	wait.UntilWithContext(ctx, func(context.Context) {
		now, err := os.Stat(f.path)
		if err == nil && (last == nil || !os.SameFile(last, now) || !last.ModTime().Equal(now.ModTime()) || last.Size() != now.Size()) {
			changed()
		}
		last = now
	}, pollEvery)
}

func (f *File) read() ([]byte, error) {
	file, err := os.Open(f.path)
	if err != nil {
		return nil, fmt.Errorf("read the inventory: %w", err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	if len(text) > maxBytes {
		return nil, fmt.Errorf("inventory %s is over the limit of %d MiB", f.path, maxBytes>>20)
	}
	return text, err
}
