package main

import (
	"archive/tar"
	"bytes"
	"encoding/pem"
	"maps"
	"os"
	"path"
	"slices"

	"golang.org/x/crypto/x509roots/fallback/bundle"
)

const rootsFile = "/etc/ssl/certs/ca-certificates.crt"

// rootFS returns a tar stream of the CA roots and of sources, which maps paths in the image to local files.
func rootFS(sources map[string]string) ([]byte, error) {
	files := map[string][]byte{rootsFile: publicRoots()}
	for target, source := range sources {
		content, err := os.ReadFile(source)
		if err != nil {
			return nil, err
		}
		files[target] = content
	}
	headers := map[string]*tar.Header{}
	for target, content := range files {
		headers[target] = &tar.Header{Typeflag: tar.TypeReg, Name: target[1:], Mode: 0o755, Size: int64(len(content))}
		for folder := path.Dir(target); folder != "/"; folder = path.Dir(folder) {
			headers[folder] = &tar.Header{Typeflag: tar.TypeDir, Name: folder[1:] + "/", Mode: 0o755}
		}
	}
	headers[rootsFile].Mode = 0o644

	var stream bytes.Buffer
	archive := tar.NewWriter(&stream)
	for _, target := range slices.Sorted(maps.Keys(headers)) {
		if err := archive.WriteHeader(headers[target]); err != nil {
			return nil, err
		}
		if _, err := archive.Write(files[target]); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return stream.Bytes(), err
}

// publicRoots are Mozilla's. The building machine's own bundle could carry its private CAs into the image.
func publicRoots() []byte {
	var roots []byte
	for root := range bundle.Roots() {
		if root.Constraint == nil { // A PEM file cannot say that a root is only partly trusted.
			roots = append(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return roots
}
