package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

const checksumsFile = "checksums.txt"

// fileTime dates every archived file, so that the same programs give the same archive. Zip has no earlier year.
var fileTime = time.Date(1980, time.January, 2, 0, 0, 0, 0, time.UTC)

// writeTarGz archives the files under their base names.
func writeTarGz(path string, files ...string) error {
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressor)
	err := copyEach(files, func(name string, mode fs.FileMode, size int) (io.Writer, error) {
		return archive, archive.WriteHeader(&tar.Header{Name: name, Mode: int64(mode), Size: int64(size), ModTime: fileTime})
	})
	if err := errors.Join(err, archive.Close(), compressor.Close()); err != nil {
		return err
	}
	return os.WriteFile(path, packed.Bytes(), 0o644)
}

// writeZip is writeTarGz for Windows.
func writeZip(path string, files ...string) error {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	err := copyEach(files, func(name string, mode fs.FileMode, _ int) (io.Writer, error) {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: fileTime}
		header.SetMode(mode)
		return archive.CreateHeader(header)
	})
	if err := errors.Join(err, archive.Close()); err != nil {
		return err
	}
	return os.WriteFile(path, packed.Bytes(), 0o644)
}

// copyEach gives each file a mode that does not depend on the builder's umask.
func copyEach(files []string, begin func(name string, mode fs.FileMode, size int) (io.Writer, error)) error {
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		mode := fs.FileMode(0o644)
		if info, err := os.Stat(file); err == nil && info.Mode()&0o100 != 0 {
			mode = 0o755
		}
		entry, err := begin(filepath.Base(file), mode, len(content))
		if err != nil {
			return err
		}
		if _, err := entry.Write(content); err != nil {
			return err
		}
	}
	return nil
}

// writeChecksums lists the folder's files as `sha256sum --check` reads them.
func writeChecksums(folder string) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	var list []byte
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		if err != nil {
			return err
		}
		list = fmt.Appendf(list, "%x  %s\n", sha256.Sum256(content), entry.Name())
	}
	return os.WriteFile(filepath.Join(folder, checksumsFile), list, 0o644)
}
