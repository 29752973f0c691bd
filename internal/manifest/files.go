package manifest

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// Stdin is the path that stands for standard input.
	Stdin = "-"
	// maxFileBytes is above a dump of 20,000 monitors.
	maxFileBytes = 128 << 20
)

// filesIn keeps the order of the paths, as the last of two objects of one name is the one that counts.
func filesIn(paths []string) ([]string, error) {
	var files []string
	seen := map[string]bool{}
	for _, path := range paths {
		found, err := filesBelow(path)
		if err != nil {
			return nil, err
		}
		for _, file := range found {
			if clean := filepath.Clean(file); !seen[clean] {
				files, seen[clean] = append(files, file), true
			}
		}
	}
	return files, nil
}

// filesBelow returns a path itself, or the manifests below it.
func filesBelow(root string) ([]string, error) {
	if root == Stdin {
		return []string{root}, nil
	}
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return []string{root}, err
	}
	files, err := walk(root, map[string]bool{})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s holds no .yaml, .yml or .json file", root)
	}
	return files, err
}

// walk follows links, into each folder once. It skips what is hidden, such as .git and editors' locks.
func walk(folder string, seen map[string]bool) (files []string, err error) {
	place, err := filepath.Abs(folder)
	if err == nil {
		place, err = filepath.EvalSymlinks(place)
	}
	if err != nil || seen[place] {
		return nil, err
	}
	seen[place] = true
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		switch info, broken := os.Stat(path); {
		case strings.HasPrefix(entry.Name(), "."):
		case broken == nil && info.IsDir():
			below, err := walk(path, seen)
			if err != nil {
				return nil, err
			}
			files = append(files, below...)
		case slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path))):
			files = append(files, path)
		}
	}
	return files, err
}

// ReadText reads a file or Stdin as kubectl does: as UTF-8, unless a byte order mark says otherwise.
func ReadText(name string, stdin io.Reader) ([]byte, error) {
	input := stdin
	if name != Stdin {
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		input = file
	}
	text, err := io.ReadAll(io.LimitReader(input, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB: split it", name, maxFileBytes>>20)
	}
	text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	return text, err
}
