// Command image packs programs into a container image archive, with no Docker.
//
//	image -tag NAME -output FILE -entrypoint PROGRAM [-version VERSION] [-gzip] [-user USER] [-library FILE]... PROGRAM...
//
// The same input gives the same archive, which ctr, docker, kind and crane can load.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/google/renameio/v2"
)

const (
	binFolder = "/usr/local/bin"
	// defaultUser is numeric, so that the kubelet can verify runAsNonRoot.
	defaultUser = "65532:65532"
)

type recipe struct {
	tag, output, entrypoint, user, arch, version string
	programs, libraries                          []string
	gzip                                         bool
}

func main() {
	log.SetFlags(0)
	var r recipe
	flag.StringVar(&r.tag, "tag", "", "`Name` of the image.")
	flag.StringVar(&r.output, "output", "", "Archive `file` to write.")
	flag.StringVar(&r.entrypoint, "entrypoint", "", "Name of the `program` to start, or the path to put it at.")
	flag.StringVar(&r.user, "user", defaultUser, "`User` that the image runs as.")
	flag.StringVar(&r.arch, "arch", runtime.GOARCH, "`Architecture` that the programs were built for.")
	flag.StringVar(&r.version, "version", "", "`Version` to put in the image's labels.")
	flag.BoolVar(&r.gzip, "gzip", false, "Compress the layer, which takes longer than everything else.")
	flag.Func("library", "Shared library `file` to include at its own path; may repeat.", func(file string) error {
		r.libraries = append(r.libraries, file)
		return nil
	})
	flag.Parse()
	r.programs = flag.Args()
	if err := r.write(); err != nil {
		log.Fatalf("image %s: %v", r.tag, err)
	}
}

// write leaves the archive alone if it already holds this image.
func (r recipe) write() error {
	tag, err := name.NewTag(r.tag)
	if err != nil {
		return err
	}
	image, err := r.image()
	if err != nil {
		return err
	}
	id, err := image.ConfigName()
	if err != nil {
		return err
	}
	old, err := tarball.LoadManifest(func() (io.ReadCloser, error) { return os.Open(r.output) })
	if err == nil && len(old) == 1 && old[0].Config == id.String() && slices.Contains(old[0].RepoTags, r.tag) {
		return nil
	}

	file, err := renameio.NewPendingFile(r.output, renameio.WithPermissions(0o644), renameio.WithTempDir(filepath.Dir(r.output)))
	if err != nil {
		return err
	}
	if err := tarball.Write(tag, image, file); err != nil {
		return errors.Join(err, file.Cleanup())
	}
	return file.CloseAtomicallyReplace()
}

func (r recipe) image() (v1.Image, error) {
	entrypoint := r.entrypoint
	if !path.IsAbs(entrypoint) {
		entrypoint = path.Join(binFolder, entrypoint)
	}
	sources := map[string]string{}
	for _, program := range r.programs {
		sources[path.Join(path.Dir(entrypoint), filepath.Base(program))] = program
	}
	for _, library := range r.libraries {
		sources[library] = library
	}
	if sources[entrypoint] == "" {
		return nil, fmt.Errorf("the entrypoint %q is not among the programs", r.entrypoint)
	}
	files, err := rootFS(sources)
	if err != nil {
		return nil, err
	}
	base, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS:           "linux",
		Architecture: r.arch,
		RootFS:       v1.RootFS{Type: "layers"},
		Config: v1.Config{
			Entrypoint: []string{entrypoint},
			Env:        []string{"PATH=" + binFolder},
			User:       r.user,
			Labels:     r.labels(),
		},
	})
	if err != nil {
		return nil, err
	}
	layer, err := r.layer(files)
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(base, layer)
}

func (r recipe) labels() map[string]string {
	if r.version == "" {
		return nil
	}
	return map[string]string{"org.opencontainers.image.version": r.version}
}

func (r recipe) layer(files []byte) (v1.Layer, error) {
	if !r.gzip {
		return static.NewLayer(files, types.DockerUncompressedLayer), nil
	}
	return tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(files)), nil }, tarball.WithCompressedCaching)
}
